// The edits of one recording. Its segments are an array of {start, end, label}, in order and without gaps, which may
// also have `confirmed`, `pinned` (the user placed its start), `confidence` (of that start) and `probability`.
// Each function returns a new array, or throws a Refusal that says why the edit is impossible.

export class Refusal extends Error {}

export const tidy = label => label.normalize("NFC").replace(/[\s\x00-\x1f]+/g, " ").trim();
export const sameLabel = (a, b) => tidy(a).toUpperCase().toLowerCase() === tidy(b).toUpperCase().toLowerCase();

const confirmed = ({ probability, ...segment }) => ({ ...segment, confirmed: true });
const startingAt = ({ confidence, ...segment }, start) => ({ ...segment, start, pinned: true });

/** The index of the segment that holds the frame. */
export function indexAt(segments, frame) {
  let [low, high] = [0, segments.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (segments[middle].start <= frame) low = middle;
    else high = middle - 1;
  }
  return low;
}

export function split(segments, frame) {
  const i = indexAt(segments, frame);
  if (segments[i].start === frame) throw new Refusal(`A segment already starts at frame ${frame}.`);
  return segments.toSpliced(i, 1, { ...segments[i], end: frame }, startingAt(segments[i], frame));
}

/** Segment `i` takes in its neighbour on that side, -1 or 1. */
export function join(segments, i, side) {
  if (!segments[i + side]) throw new Refusal(`There is no segment ${side < 0 ? "before" : "after"} this one.`);
  const first = Math.min(i, i + side);
  return segments.toSpliced(first, 2, confirmed({ ...segments[first], end: segments[first + 1].end, label: segments[i].label }));
}

/** The first and the last frame at which segment `i` may start. */
export const room = (segments, i) => [segments[i - 1].start + 1, segments[i].end - 1];

/** Moves the boundary at which segment `i` starts. */
export function move(segments, i, frame) {
  if (i < 1 || i >= segments.length) throw new Refusal("The recording's own start and end cannot move.");
  const [first, last] = room(segments, i);
  if (!Number.isInteger(frame) || frame < first || frame > last) {
    throw new Refusal(`This boundary must be a frame from ${first} to ${last}. To go further, join two segments.`);
  }
  if (frame === segments[i].start) return segments;
  return segments.toSpliced(i - 1, 2, confirmed({ ...segments[i - 1], end: frame }), confirmed(startingAt(segments[i], frame)));
}

export const relabel = (segments, i, label) => segments.with(i, confirmed({ ...segments[i], label }));

export const toggleConfirmed = (segments, i) =>
  segments.with(i, segments[i].confirmed ? { ...segments[i], confirmed: false } : confirmed(segments[i]));

export const rename = (segments, old, label) =>
  segments.some(segment => segment.label === old)
    ? segments.map(segment => (segment.label === old ? { ...segment, label } : segment))
    : segments;

/** From 0 to 1: by the label's probability or, without one, by the weaker of the two boundaries. */
export function uncertainty(segments, i) {
  const segment = segments[i];
  if (segment.confirmed) return 0;
  if (segment.label === "unknown") return 1;
  return 1 - (segment.probability ?? Math.min(segment.confidence ?? 1, segments[i + 1]?.confidence ?? 1));
}

/** What turns one array into the other: `removed` segments from `index` on give way to `inserted`. */
export function difference(before, after) {
  const most = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < most && before[head] === after[head]) head++;
  while (tail < most - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { index: head, removed: before.length - head - tail, inserted: after.slice(head, after.length - tail) };
}

/** The segments in a saved record, if they cover that many frames. */
export function fromRecord(record, frames) {
  const segments = record.segments.map(({ start, end, label, confirmed, pinned, confidence, probability }) => {
    return { start, end, label: tidy(String(label ?? "")) || "unknown", confirmed, pinned, confidence, probability };
  });
  const follows = (segment, i) => segment.start === (segments[i - 1]?.end ?? 0) && Number.isInteger(segment.end) && segment.end > segment.start;
  if (!segments.every(follows) || segments.at(-1)?.end !== frames) {
    throw new Refusal(`The saved segments do not cover the ${frames} frames of this recording, one after the other.`);
  }
  return segments;
}
