// Undo and redo. A state is never changed, so each step shares nearly all of its memory with the one before.

export class History {
  constructor(state) {
    this.steps = [{ state }];
    this.place = 0;
  }

  get state() {
    return this.steps[this.place].state;
  }

  /** `about` is handed back when this step is undone or redone. */
  push(state, about) {
    this.steps.splice(++this.place, Infinity, { state, about });
  }

  get canUndo() {
    return this.place > 0;
  }

  get canRedo() {
    return this.place < this.steps.length - 1;
  }

  undo() {
    return this.canUndo ? this.steps[this.place--].about : null;
  }

  redo() {
    return this.canRedo ? this.steps[++this.place].about : null;
  }
}
