// Frames and seconds, and the part of a recording that the timeline shows.

export const decoded = (text, Type) => new Type(Uint8Array.from(atob(text), letter => letter.charCodeAt(0)).buffer);
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** The place of the last of the sorted values that is at most `value`, or 0. */
export function lastAtMost(values, value) {
  let [low, high] = [0, values.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (values[middle] <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}

export class Clock {
  /** Frames come `fps` times a second from `start`, unless `edges` holds each one's own time. */
  constructor({ fps, start, edges }) {
    Object.assign(this, { fps, start, edges: edges && decoded(edges, Float64Array) });
  }

  seconds(frame) {
    return this.edges ? this.edges[frame] : this.start + frame / this.fps;
  }

  frame(seconds) {
    return this.edges ? lastAtMost(this.edges, seconds) : Math.floor((seconds - this.start) * this.fps);
  }
}

export function stamp(seconds, places = 2) {
  const whole = Math.abs(+seconds.toFixed(places));
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const rest = (whole % 60).toFixed(places).padStart(places ? places + 3 : 2, "0");
  return `${seconds < 0 ? "-" : ""}${hours ? `${hours}:${String(minutes).padStart(2, "0")}` : minutes}:${rest}`;
}

const FEWEST_FRAMES = 12;

export class View {
  constructor(frames) {
    Object.assign(this, { frames, first: 0, span: frames });
  }

  /** The frame `about` keeps its place on the screen. */
  zoom(factor, about) {
    const span = clamp(this.span / factor, Math.min(FEWEST_FRAMES, this.frames), this.frames);
    const first = about - ((about - this.first) * span) / this.span;
    this.span = span;
    this.scrollTo(first);
  }

  scrollTo(first) {
    this.first = clamp(first, 0, this.frames - this.span);
  }

  reveal(frame) {
    if (frame < this.first || frame + 1 > this.first + this.span) this.scrollTo(frame - this.span / 4);
  }
}
