// Joins the editor to the page's elements.

import { stamp } from "segkit/clock";
import { commandsOf, keyOf } from "segkit/commands";
import { Editor } from "segkit/editor";
import { List, element, swatch } from "segkit/list";
import { Player } from "segkit/player";
import { Signals } from "segkit/signals";
import { BrowserStore, ServerStore, call } from "segkit/stores";
import { Timeline } from "segkit/timeline";

const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const store = data.state ? new BrowserStore(data.key, data.state) : new ServerStore();
const editor = new Editor(data.recordings, store, { redraw, say, ask, open });
const player = (editor.player = new Player(byId("video"), followFrame, showVideoProblem));
const [timeline, list] = [new Timeline(byId("timeline"), editor), new List(byId("list"), editor)];
const lastFrames = new Map();
let [isDrawPending, shownLabels, opening] = [false, null, 0];

function say(text, isProblem = false) {
  Object.assign(byId("message"), { textContent: text, title: text, className: isProblem ? "problem" : "" });
}

/** Resolves to the text, which is asked for if there is one to start from, or to null if the user cancels. */
function ask(question, verb, text) {
  const [dialog, field] = [byId("question"), byId("answer")];
  byId("asked").textContent = question;
  byId("agree").textContent = verb;
  Object.assign(field, { hidden: text === undefined, value: text ?? "" });
  dialog.returnValue = "";
  dialog.showModal();
  field.select();
  byId("cancel").onclick = () => dialog.close();
  return new Promise(resolve => (dialog.onclose = () => resolve(dialog.returnValue ? field.value : null)));
}

async function open(recording) {
  const turn = ++opening;
  editor.wanted = recording;
  const details = data.details ?? (await call(`recordings/${recording}`).catch(error => say(error.message, true)));
  if (turn !== opening || !details) return redraw();
  timeline.cancel();
  if (editor.view) lastFrames.set(editor.recording, player.frame);
  editor.show(recording, details);
  editor.signals = details.signals && new Signals(details.signals);
  document.body.classList.toggle("without-video", !details.video);
  player.load(editor.view.frames, editor.clock, details.video);
  player.seek(lastFrames.get(recording) ?? 0);
  if (!data.state) history.replaceState(null, "", `#${recording}`);
  redraw();
}

function followFrame() {
  if (player.playing) editor.view.reveal(player.frame);
  redraw();
}

function showVideoProblem(text) {
  byId("video-problem").hidden = !text;
  byId("video-problem").firstElementChild.textContent = text;
}

function redraw() {
  if (!isDrawPending) requestAnimationFrame(draw);
  isDrawPending = true;
}

function draw() {
  isDrawPending = false;
  if (!editor.view) return;
  const segment = editor.segments[editor.current];
  const fields = { frame: player.frame, start: segment.start, end: segment.end, label: segment.label, recording: editor.recording };
  for (const [id, value] of Object.entries(fields)) fill(byId(id), `${value}`);
  byId("time").textContent = editor.clock ? stamp(editor.clock.seconds(player.frame), 3) : "";
  byId("play").firstChild.textContent = player.playing ? "Pause" : "Play";
  byId("confirm").ariaPressed = Boolean(segment.confirmed);
  byId("undo").disabled = !editor.history.canUndo;
  byId("redo").disabled = !editor.history.canRedo;
  if (shownLabels !== JSON.stringify([...editor.keys])) drawLabels();
  timeline.draw();
  list.draw();
}

/** Leaves what is being typed alone. A field that was just entered stays selected, so that typing replaces its text. */
function fill(field, text) {
  if (field.dataset.isTyped || field.value === text) return;
  field.value = text;
  if (field === document.activeElement && field.matches("input")) field.select();
}

function drawLabels() {
  shownLabels = JSON.stringify([...editor.keys]);
  const buttons = [...editor.keys].map(([label, key]) => {
    const about = { onclick: () => editor.relabel(label), title: "Give the current segment this label" };
    const button = element("button", about, swatch(editor.palette.fill(label)), label, key ? element("kbd", {}, key) : "");
    if (key) button.dataset.keys = key;
    return button;
  });
  byId("labels").replaceChildren(...buttons);
}

store.onChange = state => {
  timeline.cancel();
  editor.reset(state);
  say("The segments were changed in another tab, and are shown as they are now.");
};

store.onStatus = (status, reason) => {
  const problems = {
    unreachable: "segkit edit has stopped, so your latest changes are not on disk. Save them as JSON, start it again, and open that file.",
    conflict: `${reason} Save yours as JSON if you need them, and reload.`,
    failed: `Your latest changes are not saved. ${reason} Save them as JSON.`,
  };
  if (status === "saving" && !byId("alarm").hidden) return;
  if (status === "conflict") editor.locked = "This tab is out of date. Reload it to go on.";
  byId("saved").textContent = { saved: data.state ? "Kept in this browser" : "Saved", saving: "Saving…" }[status] ?? "Not saved";
  Object.assign(byId("alarm"), { hidden: !problems[status], textContent: problems[status] });
};

/** Asks the server for something about the saved segments. Nothing can be edited meanwhile. */
async function onServer(doing, path, body) {
  if (editor.locked) return say(editor.locked, true);
  editor.locked = doing;
  say(doing);
  try {
    await store.save();
    if (!store.isSaved) throw new Error("Your changes must be saved first.");
    return await call(path, { revision: store.revision, ...body });
  } catch (error) {
    say(error.message, true);
  } finally {
    if (editor.locked === doing) editor.locked = null;
  }
}

const commands = {
  ...commandsOf(editor, list),
  relabel: () => byId("label").select(),
  "go-to": () => byId("frame").select(),
  open: () => byId("saved-file").click(),
  download: () => {
    const href = URL.createObjectURL(new Blob([JSON.stringify(editor.records(), null, 2)], { type: "application/json" }));
    element("a", { href, download: `${editor.recordings[editor.recording].name.split("/").pop()}.json` }).click();
  },
  refit: async () => {
    const answer = await onServer("Refitting…", "refit");
    if (!answer) return;
    editor.editAll("refit", () => answer.state);
    say(answer.summary);
  },
};
for (const [id, command] of Object.entries(commands)) {
  if (byId(id)) byId(id).onclick = () => (command(), redraw());
}

const wholeNumber = text => (/^\s*\d+\s*$/.test(text) ? +text : NaN);
const fields = {
  label: text => editor.relabel(text),
  start: text => editor.moveEdge(0, wholeNumber(text)),
  end: text => editor.moveEdge(1, wholeNumber(text)),
  frame: text => {
    if (wholeNumber(text) < editor.view.frames) editor.goTo(wholeNumber(text));
    else say(`The frames run from 0 to ${editor.view.frames - 1}.`, true);
  },
};
for (const [id, apply] of Object.entries(fields)) {
  const field = byId(id);
  field.onfocus = () => player.pause();
  field.oninput = () => (field.dataset.isTyped = "yes");
  field.onblur = () => {
    if (field.dataset.isTyped) apply(field.value);
    delete field.dataset.isTyped;
    redraw();
  };
}

addEventListener("keydown", event => {
  const [key, target] = [keyOf(event), event.target];
  if (byId("question").open || !editor.view || event.isComposing) return;
  if (key === "Escape") timeline.cancel();
  if (target.matches("input, select") && !target.closest("dialog")) { // Firefox leaves the focus in a closed one a while
    const discards = key === "Escape" || (key === "Control+z" && target.dataset.isTyped);
    if (discards) delete target.dataset.isTyped;
    if (discards || (key === "Enter" && target.matches("input"))) return event.preventDefault(), target.blur();
    if (!/^Control\+(Shift\+)?[zys]$/.test(key)) return;
    target.blur();
  }
  const button = [...document.querySelectorAll("[data-keys]")].find(one => one.dataset.keys.split(" ").includes(key));
  if (!button || timeline.drag || (key === "Space" && target.matches("button"))) return;
  event.preventDefault();
  button.click();
});
addEventListener("click", event => event.detail && event.target.closest("button")?.blur()); // so that Space plays
addEventListener("pointerdown", event => event.target.matches("input") || document.activeElement.blur(), true);
addEventListener("beforeunload", event => (store.isSaved && !document.querySelector("[data-is-typed]")) || event.preventDefault());
for (const type of ["pageshow", "focus"]) addEventListener(type, () => editor.view && store.refresh().catch(() => {}));

byId("recording").onchange = event => (open(+event.target.value), event.target.blur());
byId("video-file").onchange = event => player.choose(event.target.files[0]);
byId("saved-file").onchange = async event => {
  await editor.load(await event.target.files[0].text());
  event.target.value = "";
};
byId("export")?.addEventListener("change", async ({ target }) => {
  const kind = target.value;
  target.value = "";
  target.blur();
  const answer = await onServer("Exporting…", "export", { kind });
  if (answer) say(answer.summary);
});

editor.reset(await store.open());
await open(data.recordings[+location.hash.slice(1)] ? +location.hash.slice(1) : 0);
store.onStatus("saved");
globalThis.segkit = { editor, timeline };
