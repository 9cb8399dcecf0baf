// What is being edited, and the changes that can be made to it. It knows nothing of the page's elements.

import { Clock, View } from "segkit/clock";
import { Palette } from "segkit/colours";
import { History } from "segkit/history";
import { Refusal, fromRecord, indexAt, relabel, rename, sameLabel, tidy } from "segkit/segments";

export class Editor {
  palette = new Palette();
  recording = 0;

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
    return this.labels.find(label => sameLabel(label, typed)) ?? tidy(typed);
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
    if (!merges) this.palette.rename(old, label);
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

  /** Takes the segments in a saved file for the recordings that it names; a file of one may name any. */
  load(text) {
    this.editAll("open", state => {
      let records;
      try {
        records = [JSON.parse(text)].flat().filter(record => Array.isArray(record.segments));
      } catch {
        throw new Refusal("That file is not segkit's JSON.");
      }
      const named = this.recordings.map(({ name }) => records.find(record => record.name === name));
      if (records.length === 1 && !named.some(Boolean)) named[this.recording] = records[0];
      if (!named.some(Boolean)) throw new Refusal("That file holds no segments for this recording.");
      return state.map((segments, i) => (named[i] ? fromRecord(named[i], this.recordings[i].frames) : segments));
    });
  }

  #changed() {
    const labels = new Set(this.history.state.flatMap(segments => segments.map(segment => segment.label)));
    this.labels = [...labels].sort((a, b) => a.localeCompare(b, undefined, { numeric: true }));
    this.palette.use(this.labels);
    this.redraw();
  }
}
