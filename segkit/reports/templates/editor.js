"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const segments = data.segments.map(segment => ({ ...segment, label: String(segment.label) }));
const [video, timeline] = ["video", "#timeline"].map(selector => document.querySelector(selector));
const colours = new Map();
let unsaved = false;

const secondsAt = frame => (data.edges ? data.edges[frame] : frame / data.fps);
const frameAt = seconds => (data.edges ? data.edges.findLastIndex(edge => edge <= seconds) : Math.floor(seconds * data.fps));
const frameUnder = event => ((event.clientX - timeline.getBoundingClientRect().left) / timeline.clientWidth) * data.frames;
const percent = frames => `${(100 * frames) / data.frames}%`;
const stamp = seconds => `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(2).padStart(5, "0")}`;
const onTimeline = properties => timeline.appendChild(Object.assign(document.createElement("div"), properties));

function colourOf(label) {
  if (!colours.has(label)) colours.set(label, data.colours[colours.size % data.colours.length]);
  return colours.get(label);
}

function showFrame(frame) {
  playhead.style.left = percent(frame);
  segments.forEach((s, i) => views[i].card.classList.toggle("current", s.start <= frame && frame < s.end));
}

function seek(place) {
  const frame = Math.max(0, Math.min(data.frames - 1, Math.floor(place)));
  if (video && data.fps) video.currentTime = (secondsAt(frame) + secondsAt(frame + 1)) / 2;
  showFrame(frame);
}

function moveBoundary(i, place) {
  const [before, after] = [segments[i - 1], segments[i]];
  const frame = Math.max(before.start + 1, Math.min(after.end - 1, Math.round(place)));
  if (Number.isFinite(frame) && frame !== after.start) {
    before.end = after.start = frame;
    delete after.confidence;
    unsaved = true;
  }
  seek(after.start);
  draw();
}

function rename(i, typed) {
  const [old, label] = [segments[i].label, typed.trim()];
  if (label) {
    const everywhere = document.getElementById("everywhere").checked;
    if (everywhere && !colours.has(label)) colours.set(label, colourOf(old));
    segments.filter((s, j) => j === i || (everywhere && s.label === old)).forEach(s => (s.label = label));
    unsaved = true;
  }
  draw();
}

function draw() {
  segments.forEach((s, i) => {
    const { band, handle, card } = views[i];
    const colour = colourOf(s.label);
    const ink = ["#0072B2", "#555555"].includes(colour) ? "white" : "black";
    Object.assign(band.style, { left: percent(s.start), width: percent(s.end - s.start), background: colour, color: ink });
    band.textContent = band.title = card.querySelector(".label").value = s.label;
    if (handle) handle.style.left = percent(s.start);
    card.style.borderTopColor = colour;
    card.querySelector(".start").value = s.start;
    const span = data.fps ? `${stamp(secondsAt(s.start))} to ${stamp(secondsAt(s.end))}` : `to frame ${s.end}`;
    card.querySelector(".about").textContent = span + ("confidence" in s ? `, confidence ${s.confidence.toFixed(2)}` : "");
  });
}

function save() {
  const saved = segments.map(({ start, end, label, confidence }) => {
    const times = data.fps ? { start_seconds: secondsAt(start), end_seconds: secondsAt(end) } : {};
    return { start, end, label, ...times, confidence };
  });
  const text = JSON.stringify([{ name: data.name, frames: data.frames, ...data.stated, segments: saved }], null, 2);
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: `${data.name.split("/").pop()}.json` }).click();
  unsaved = false;
}

function makeCard(segment, i) {
  const card = document.getElementById("card").content.firstElementChild.cloneNode(true);
  const [picture, label, start] = ["img", ".label", ".start"].map(selector => card.querySelector(selector));
  if (segment.picture) Object.assign(picture, { src: segment.picture, onclick: () => seek(segment.start) });
  else picture.remove();
  label.onchange = () => rename(i, label.value);
  Object.assign(start, { disabled: i === 0, onchange: () => moveBoundary(i, start.valueAsNumber) });
  return document.getElementById("cards").appendChild(card);
}

function makeHandle(i) {
  const handle = onTimeline({ className: "handle", tabIndex: 0, title: "Drag to move this boundary" });
  handle.onpointerdown = event => handle.setPointerCapture(event.pointerId);
  handle.onpointermove = event => handle.hasPointerCapture(event.pointerId) && moveBoundary(i, frameUnder(event));
  handle.onkeydown = event => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step) moveBoundary(i, segments[i].start + step);
  };
  return handle;
}

const views = segments.map((segment, i) => ({ band: onTimeline({ className: "band" }), card: makeCard(segment, i) }));
views.slice(1).forEach((view, i) => (view.handle = makeHandle(i + 1)));
const playhead = onTimeline({ id: "playhead" });
timeline.onclick = event => event.target.className === "handle" || seek(frameUnder(event));
document.getElementById("save").onclick = save;
window.onbeforeunload = event => void (unsaved && event.preventDefault());
if (video) {
  const help = document.getElementById("unplayable");
  video.ontimeupdate = () => showFrame(frameAt(video.currentTime));
  video.onerror = () => (help.hidden = false);
  help.hidden = !video.error;
  help.querySelector("input").onchange = event => (video.src = URL.createObjectURL(event.target.files[0]));
}
draw();
showFrame(0);
