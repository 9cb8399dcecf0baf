// Where edits are kept: on disk through `segkit edit`, or in the browser for a page that stands alone.
// A state is an array of each recording's segments. A store calls `onStatus` with "saved", "saving", "unreachable",
// "conflict" or "failed" and perhaps a reason, and `onChange` with a state that came from elsewhere.

import { difference } from "segkit/segments";

const RETRY_MILLISECONDS = 1500;
const KEEPALIVE_BYTES = 20000; // browsers finish a request this small even if its tab closes

export async function call(path, body) {
  const text = body && JSON.stringify(body);
  const options = { method: "POST", body: text, keepalive: text?.length < KEEPALIVE_BYTES, headers: { "Content-Type": "application/json" } };
  const response = await fetch(path, body ? options : {});
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
  return response.json();
}

export class ServerStore {
  #sending = null;

  async open() {
    const { revision, state } = await call("state");
    Object.assign(this, { revision, saved: state, wanted: state });
    return state;
  }

  get isSaved() {
    return this.saved === this.wanted;
  }

  /** Resolves when the state is on disk, or has failed to get there. */
  save(state = this.wanted) {
    this.wanted = state;
    return (this.#sending ??= this.#send().finally(() => (this.#sending = null)));
  }

  async #send() {
    try {
      while (!this.isSaved) {
        this.onStatus("saving");
        const state = this.wanted;
        const changes = state.flatMap((segments, recording) =>
          segments === this.saved[recording] ? [] : [{ recording, ...difference(this.saved[recording], segments) }],
        );
        this.revision = (await call("state", { revision: this.revision, changes })).revision;
        this.saved = state;
      }
      this.onStatus("saved");
    } catch (error) {
      this.onStatus(error.status === 409 ? "conflict" : error.status ? "failed" : "unreachable", error.message);
      if (error.status !== 409) setTimeout(() => this.save(), RETRY_MILLISECONDS);
    }
  }

  /** Takes over what another tab has saved, unless this one has edits of its own. */
  async refresh() {
    const before = this.wanted;
    const { revision, state } = await call("state");
    if (revision === this.revision || !this.isSaved || this.wanted !== before) return;
    Object.assign(this, { revision, saved: state, wanted: state });
    this.onChange(state);
  }
}

export class BrowserStore {
  isSaved = true;

  constructor(key, initial) {
    Object.assign(this, { key: `segkit:${key}`, initial });
    addEventListener("storage", event => event.key === this.key && this.refresh());
  }

  #stored() {
    try {
      return localStorage.getItem(this.key);
    } catch {
      return null; // the first edit reports it
    }
  }

  async open() {
    this.text = this.#stored();
    return JSON.parse(this.text) ?? this.initial;
  }

  async save(state) {
    try {
      localStorage.setItem(this.key, JSON.stringify(state));
      Object.assign(this, { text: this.#stored(), isSaved: true });
      this.onStatus("saved");
    } catch (error) {
      this.isSaved = false;
      this.onStatus("failed", `This browser does not keep them (${error.name}).`);
    }
  }

  async refresh() {
    if (this.isSaved && this.#stored() !== this.text) this.onChange(await this.open());
  }
}
