// What is being edited, and the changes that can be made to it. It knows nothing of the page's elements.

import { Clock, View, clamp } from "segkit/clock";
import { Palette } from "segkit/colours";
import { History } from "segkit/history";
import { Refusal, fromRecord, indexAt, move, relabel, rename, sameLabel, tidy } from "segkit/segments";

export class Editor {
  palette = new Palette();
  recording = 0;
  /** The digit of each label that has been in use, if one was left. A label keeps it, so that a habit stays right. */
  keys = new Map();

  /** `page` draws (`redraw`), tells the user something (`say`), asks (`ask`) and opens a recording (`open`). */
  constructor(recordings, store, page) {
    Object.assign(this, { recordings, store, ...page });
  }

  reset(state) {
    this.history = new History(state);
    this.#changed();
  }

  /** Turns to a recording, given the details that its timeline needs. */
  show(recording, { clock }) {
    Object.assign(this, { recording, clock: clock && new Clock(clock), view: new View(this.recordings[recording].frames) });
  }

  get segments() {
    return this.history.state[this.recording];
  }

  get current() {
    return indexAt(this.segments, this.player.frame);
  }

  goTo(frame) {
    this.player.pause();
    this.player.seek(frame);
    this.view.reveal(this.player.frame);
  }

  goToSegment(index) {
    if (this.segments[index]) this.goTo(this.segments[index].start);
  }

  /** Changes the current recording's segments. */
  edit(name, change) {
    this.editAll(name, state => state.with(this.recording, change(this.segments)));
  }

  /** Changes any of the recordings, as one step that can be undone. */
  editAll(name, change) {
    try {
      if (this.locked) throw new Refusal(this.locked);
      const state = change(this.history.state);
      if (state.some((segments, i) => segments !== this.history.state[i])) {
        this.history.push(state, { name, recording: this.recording, frame: this.player.frame });
        this.store.save(state);
      }
      this.say("");
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.say(error.message, true);
    }
    this.#changed();
  }

  /** Moves the current segment's start (side 0) or end (side 1). It stays the current one. */
  moveEdge(side, frame) {
    const index = this.current;
    this.edit("move", segments => move(segments, index + side, frame));
    this.goTo(clamp(this.player.frame, this.segments[index].start, this.segments[index].end - 1));
  }

  /** `direction` is "undo" or "redo". */
  async step(direction) {
    const about = !this.locked && this.history[direction]();
    if (!about) return this.say(this.locked ?? `There is nothing to ${direction}.`, true);
    this.store.save(this.history.state);
    this.#changed();
    if (about.recording !== this.recording) await this.open(about.recording);
    this.goTo(about.frame);
    this.say(`${direction === "undo" ? "Undone" : "Redone"}: ${about.name}.`);
  }

  /** A label that differs from one in use only in letter case or spacing is that one. */
  spelled(typed) {
    return [...this.labels, ...this.keys.keys()].find(label => sameLabel(label, typed)) ?? tidy(typed);
  }

  relabel(typed) {
    if (!tidy(typed)) return this.say("A label cannot be empty.", true);
    this.edit("relabel", segments => relabel(segments, this.current, this.spelled(typed)));
  }

  async rename(old) {
    const typed = tidy((await this.ask(`Rename "${old}" in every segment to`, "Rename", old)) ?? "");
    if (!typed) return;
    const label = sameLabel(old, typed) ? typed : this.spelled(typed);
    const merges = label !== old && this.labels.includes(label);
    if (merges && (await this.ask(`"${label}" is already an action. Merge "${old}" into it?`, "Merge")) === null) return;
    if (!merges && !this.locked) {
      this.palette.rename(old, label);
      this.keys = new Map([...this.keys].filter(([name]) => name === old || name !== label).map(([name, key]) => [name === old ? label : name, key]));
    }
    this.editAll(merges ? "merge" : "rename", state => state.map(segments => rename(segments, old, label)));
  }

  /** The segments as segkit's JSON has them. Only the current recording's have seconds. */
  records() {
    return this.recordings.map(({ name, frames }, i) => {
      const clock = i === this.recording && this.clock;
      const times = ({ start, end }) => clock && { start_seconds: clock.seconds(start), end_seconds: clock.seconds(end) };
      const segments = this.history.state[i].map(segment => ({ ...segment, ...times(segment) }));
      return { name, frames, ...(clock && !clock.edges && { fps: clock.fps }), segments };
    });
  }

  /** Takes the segments in a saved file for the recordings that it names. */
  async load(text) {
    let records;
    try {
      records = [JSON.parse(text)].flat().filter(record => Array.isArray(record.segments));
    } catch {
      return this.say("That file is not segkit's JSON.", true);
    }
    const named = this.recordings.map(({ name }) => records.find(record => record.name === name));
    if (!named.some(Boolean)) {
      if (records.length !== 1) return this.say("That file holds no segments for this recording.", true);
      const question = `That file is of "${records[0].name}". Use it for "${this.recordings[this.recording].name}"?`;
      if ((await this.ask(question, "Use it")) === null) return;
      named[this.recording] = records[0];
    }
    const before = this.history.state;
    this.editAll("open", state => state.map((segments, i) => (named[i] ? fromRecord(named[i], this.recordings[i].frames) : segments)));
    if (this.history.state !== before) this.say(`Opened the segments of ${this.recordings.filter((_, i) => named[i]).map(one => one.name).join(", ")}.`);
  }

  #changed() {
    const labels = new Set(this.history.state.flatMap(segments => segments.map(segment => segment.label)));
    this.labels = [...labels].sort((a, b) => a.localeCompare(b, undefined, { numeric: true }));
    const added = this.labels.filter(label => !this.keys.has(label) && label !== "missing");
    const free = [..."1234567890"].filter(digit => ![...this.keys.values()].includes(digit));
    const others = free.filter(digit => !added.includes(digit));
    for (const label of added) this.keys.set(label, free.includes(label) ? label : (others.shift() ?? null));
    this.palette.use([...new Set([...this.keys.keys(), ...this.labels])]);
    this.redraw();
  }
}
