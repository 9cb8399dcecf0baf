// The timeline: the whole recording, a ruler, the segments in view and the signals, on one canvas.

import { clamp, stamp } from "segkit/clock";
import { indexAt, move, room } from "segkit/segments";

const [OVERVIEW, RULER, BAND, SIGNALS] = [14, 36, 76, 80]; // the pixels at which the first three end and the last starts
const REACH = 5; // pixels from a boundary within which it can be taken hold of
const SLIP = 4; // pixels that a click may slip before it is a drag
const TICKS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 21600, 86400];

export class Timeline {
  /** `editor` has the segments, the view, the clock, the signals, the palette and the player, and can `edit`. */
  constructor(canvas, editor) {
    Object.assign(this, { canvas, editor });
    canvas.onpointerdown = event => event.button === 0 && this.#press(event);
    canvas.onpointermove = event => (this.drag ? this.#pull(event) : this.#hover(event));
    canvas.onpointerup = () => this.#release();
    canvas.onpointercancel = () => this.cancel();
    canvas.addEventListener("wheel", event => this.#wheel(event), { passive: false });
    new ResizeObserver(() => editor.redraw()).observe(canvas);
  }

  x(frame) {
    return ((frame - this.editor.view.first) * this.canvas.clientWidth) / this.editor.view.span;
  }

  frameAt(x) {
    return this.editor.view.first + (x * this.editor.view.span) / this.canvas.clientWidth;
  }

  cancel() {
    this.drag = null;
    this.editor.redraw();
  }

  /** The segment whose start is under the pointer. Where boundaries crowd, only the current segment's are offered. */
  #boundaryAt(event) {
    const { segments, current } = this.editor;
    if (event.offsetY < RULER || event.offsetY > BAND) return null;
    const away = i => Math.abs(this.x(segments[i].start) - event.offsetX);
    const [first, last] = [-REACH, REACH].map(side => indexAt(segments, this.frameAt(event.offsetX + side)));
    const near = Array.from({ length: last - first }, (_, i) => first + i + 1);
    const offered = near.length > 1 ? near.filter(i => i === current || i === current + 1) : near;
    return offered.sort((a, b) => away(a) - away(b))[0] ?? null;
  }

  #hover(event) {
    if (!this.editor.view) return;
    const { segments } = this.editor;
    this.canvas.style.cursor = this.#boundaryAt(event) === null ? "" : "ew-resize";
    this.canvas.title = segments[indexAt(segments, this.frameAt(event.offsetX))].label;
  }

  #press(event) {
    document.activeElement.blur();
    this.canvas.setPointerCapture(event.pointerId);
    this.editor.player.pause();
    this.drag = { from: event.offsetX, boundary: this.#boundaryAt(event), inOverview: event.offsetY < OVERVIEW };
    this.#pull(event);
  }

  #pull(event) {
    const { drag, editor } = this;
    const { segments, view } = editor;
    if (drag.inOverview) {
      const frame = (event.offsetX / this.canvas.clientWidth) * view.frames;
      view.scrollTo(frame - view.span / 2);
      editor.player.seek(frame);
    } else if (drag.boundary === null) {
      editor.player.seek(clamp(this.frameAt(event.offsetX), view.first, view.first + view.span - 1));
    } else {
      drag.isMoving ||= Math.abs(event.offsetX - drag.from) > SLIP;
      const shift = drag.isMoving ? Math.round(this.frameAt(event.offsetX) - this.frameAt(drag.from)) : 0;
      drag.frame = clamp(segments[drag.boundary].start + shift, ...room(segments, drag.boundary));
      drag.segments = move(segments, drag.boundary, drag.frame);
      editor.player.seek(drag.frame);
    }
  }

  #release() {
    const { drag } = this;
    this.cancel();
    if (drag?.isMoving) this.editor.edit("move", segments => move(segments, drag.boundary, drag.frame));
  }

  #wheel(event) {
    event.preventDefault();
    const { view } = this.editor;
    const pixels = event.deltaMode ? 30 : 1;
    const sideways = event.shiftKey ? event.deltaX || event.deltaY : Math.abs(event.deltaX) > Math.abs(event.deltaY) && event.deltaX;
    if (this.drag) return;
    if (sideways) view.scrollTo(this.frameAt(sideways * pixels));
    else view.zoom(1.004 ** (-event.deltaY * pixels), this.frameAt(event.offsetX));
    this.editor.redraw();
  }

  draw() {
    const { canvas, editor } = this;
    const [width, height, scale] = [canvas.clientWidth, canvas.clientHeight, devicePixelRatio];
    const segments = this.drag?.segments ?? editor.segments;
    Object.assign(canvas, { width: width * scale, height: height * scale });
    const pen = canvas.getContext("2d");
    pen.scale(scale, scale);
    pen.font = "12px system-ui, sans-serif";
    if (editor.signals && height > SIGNALS + 10) {
      pen.drawImage(editor.signals.picture(editor.view, width, height - SIGNALS, scale), 0, SIGNALS, width, height - SIGNALS);
    }
    this.#overview(pen, segments, width);
    this.#ruler(pen, width);
    this.#band(pen, segments, width, height);
    const [left, right] = [this.x(editor.player.frame), this.x(editor.player.frame + 1)];
    pen.fillStyle = right - left > 4 ? "#d0021b55" : "#d0021b";
    pen.fillRect(left, OVERVIEW + 2, Math.max(2, right - left), height);
  }

  #overview(pen, segments, width) {
    const { view, palette } = this.editor;
    for (let x = 0; x < width; x++) {
      pen.fillStyle = palette.fill(segments[indexAt(segments, ((x + 0.5) / width) * view.frames)].label);
      pen.fillRect(x, 3, 1, OVERVIEW - 6);
    }
    Object.assign(pen, { strokeStyle: "#111", lineWidth: 2 });
    pen.strokeRect((view.first / view.frames) * width + 1, 1, Math.max(2, (view.span / view.frames) * width - 2), OVERVIEW - 2);
  }

  #ruler(pen, width) {
    const { view, clock } = this.editor;
    const least = (90 * view.span) / width;
    const seconds = clock && !clock.edges && least > 3 && TICKS.find(tick => tick * clock.fps >= least);
    const power = 10 ** Math.max(0, Math.floor(Math.log10(least)));
    const step = seconds ? seconds * clock.fps : [1, 2, 5, 10].map(factor => factor * power).find(frames => frames >= least);
    pen.fillStyle = "#555";
    for (let frame = Math.ceil(view.first / step) * step; frame < view.first + view.span; frame += step) {
      const time = seconds ? clock.start + frame / clock.fps : clock && least > 3 && clock.seconds(frame);
      pen.fillRect(this.x(frame), RULER - 14, 1, 14);
      pen.fillText(typeof time === "number" ? stamp(time, step / clock.fps < 1 ? 1 : 0) : `${frame}`, this.x(frame) + 4, RULER - 5);
    }
  }

  #band(pen, segments, width, height) {
    const { view, palette, player } = this.editor;
    const current = indexAt(segments, player.frame);
    for (let i = indexAt(segments, view.first); i < segments.length && this.x(segments[i].start) < width; i++) {
      const segment = segments[i];
      const left = Math.max(-3, this.x(segment.start));
      const size = Math.min(width + 3, this.x(segment.end)) - left;
      pen.fillStyle = palette.fill(segment.label);
      pen.fillRect(left, RULER, size, BAND - RULER - 6);
      pen.fillStyle = "#111";
      if (segment.confirmed) pen.fillRect(left, BAND - 4, Math.max(1, size - 1), 4);
      if (size < 4) continue;
      pen.fillStyle = "#fff";
      pen.fillRect(left, RULER, 1, BAND - RULER);
      pen.fillStyle = "#0003";
      if (size > 12) pen.fillRect(left, SIGNALS, 1, height);
      if (size < 14) continue;
      pen.save();
      pen.beginPath();
      pen.rect(left, RULER, size - 2, BAND - RULER);
      pen.clip();
      pen.fillStyle = palette.ink(segment.label);
      pen.fillText(segment.label, left + 6, RULER + 21);
      pen.restore();
    }
    const [left, right] = [segments[current].start, segments[current].end].map(frame => clamp(this.x(frame), -3, width + 3));
    pen.strokeRect(left, RULER + 1, right - left, BAND - RULER - 8);
  }
}
