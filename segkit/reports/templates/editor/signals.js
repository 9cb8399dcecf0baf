// The recording's channels under the timeline: a line for each of a few, or a heat map of many.

import { decoded, lastAtMost } from "segkit/clock";

const MOST_LINES = 9;
const ROWS_A_PIXEL = 16; // that are looked at, however many it covers
const HEAT = [[33, 102, 172], [247, 247, 247], [178, 24, 43]];

export class Signals {
  /** `levels` holds rows x channels bytes, and `starts` the frame at which each row starts. */
  constructor({ names, title, missing, levels, starts }) {
    Object.assign(this, { names, title, missing, levels: decoded(levels, Uint8Array), starts: decoded(starts, Int32Array) });
  }

  /** The picture of the view, which is drawn again only when the view or the size has changed. */
  picture(view, width, height, scale) {
    const key = [view.first, view.span, width, height, scale].join();
    if (key !== this.key) {
      this.key = key;
      this.canvas = Object.assign(this.canvas ?? document.createElement("canvas"), { width: width * scale, height: height * scale });
      const pen = this.canvas.getContext("2d");
      pen.scale(scale, scale);
      const rows = Array.from({ length: width + 1 }, (_, x) => lastAtMost(this.starts, view.first + (x * view.span) / width));
      if (this.names.length > MOST_LINES) this.#heatMap(pen, rows, height);
      else this.#lines(pen, rows, height);
      pen.fillStyle = "#ddd"; // a gap is at least a few pixels wide, since a hole in time has only one frame
      for (const [start, end] of this.missing) {
        pen.fillRect(((start - view.first) * width) / view.span, 0, Math.max(4, ((end - start) * width) / view.span), height);
      }
    }
    return this.canvas;
  }

  /** The lowest, the highest and the mean level of a channel in one column of pixels. */
  #column(rows, x, channel) {
    const step = Math.ceil((rows[x + 1] - rows[x] + 1) / ROWS_A_PIXEL);
    let [low, high, sum, count] = [255, 0, 0, 0];
    for (let row = rows[x]; row <= rows[x + 1]; row += step) {
      const level = this.levels[row * this.names.length + channel];
      low = Math.min(low, level);
      high = Math.max(high, level);
      sum += level;
      count++;
    }
    return { low, high, mean: sum / count };
  }

  #lines(pen, rows, height) {
    const lane = height / this.names.length;
    this.names.forEach((name, channel) => {
      pen.fillStyle = "#2b4a66";
      for (let x = 0; x < rows.length - 1; x++) {
        const { low, high } = this.#column(rows, x, channel);
        pen.fillRect(x, lane * (channel + 0.92 - (0.84 * high) / 255), 1, Math.max(1, (0.84 * lane * (high - low)) / 255));
      }
      caption(pen, name, lane * channel);
    });
  }

  #heatMap(pen, rows, height) {
    const [width, channels] = [rows.length - 1, this.names.length];
    const image = new ImageData(width, channels);
    for (let channel = 0; channel < channels; channel++) {
      for (let x = 0; x < width; x++) {
        const away = this.#column(rows, x, channel).mean / 127.5 - 1;
        const [end, at] = [HEAT[away < 0 ? 0 : 2], 4 * (channel * width + x)];
        for (let part = 0; part < 3; part++) image.data[at + part] = HEAT[1][part] + Math.abs(away) * (end[part] - HEAT[1][part]);
        image.data[at + 3] = 255;
      }
    }
    const small = Object.assign(document.createElement("canvas"), { width, height: channels });
    small.getContext("2d").putImageData(image, 0, 0);
    pen.imageSmoothingEnabled = false;
    pen.drawImage(small, 0, 0, width, height);
    caption(pen, this.title, 0);
  }
}

function caption(pen, text, top) {
  pen.font = "11px system-ui, sans-serif";
  pen.fillStyle = "#ffffffd0";
  pen.fillRect(0, top, pen.measureText(text).width + 8, 14);
  pen.fillStyle = "#333";
  pen.fillText(text, 4, top + 11);
}
