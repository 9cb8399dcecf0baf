// The list of segments. Only the rows in view exist, so thousands cost no more than a few.

import { stamp } from "segkit/clock";
import { uncertainty } from "segkit/segments";

const ROW_PIXELS = 26;
const ORDERS = {
  start: () => 0,
  label: (segments, a, b) => segments[a].label.localeCompare(segments[b].label, undefined, { numeric: true }),
  duration: (segments, a, b) => segments[b].end - segments[b].start - (segments[a].end - segments[a].start),
  uncertainty: (segments, a, b) => uncertainty(segments, b) - uncertainty(segments, a),
};

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const swatch = colour => element("i", { style: `background: ${colour}` });

export class List {
  by = "start";

  constructor(panel, editor) {
    Object.assign(this, { editor, scroller: panel.querySelector("#rows"), headings: [...panel.querySelectorAll("[data-order]")] });
    for (const heading of this.headings) heading.onclick = () => this.sort(heading.dataset.order);
    this.scroller.onscroll = () => this.draw();
    this.scroller.onpointerdown = event => event.target.closest(".row") && editor.goToSegment(+event.target.closest(".row").dataset.index);
  }

  sort(by) {
    Object.assign(this, { by, sorted: null });
    this.#order();
    if (by !== "start") this.editor.goToSegment(this.order[0]);
    this.editor.redraw();
  }

  /** The segment that many rows from the current one. One that an edit has moved down the list keeps its old place. */
  neighbour(step) {
    const place = this.#order().indexOf(this.editor.current);
    const hasLeft = this.by === "uncertainty" && this.editor.segments[this.editor.current].confirmed && this.place < place;
    return this.order[hasLeft ? this.place + Math.min(step, 0) : place + step];
  }

  #order() {
    const { segments } = this.editor;
    if (segments !== this.sorted) this.order = [...segments.keys()].sort((a, b) => ORDERS[this.by](segments, a, b) || a - b);
    this.sorted = segments;
    return this.order;
  }

  draw() {
    const { scroller } = this;
    const { segments, current, clock, palette } = this.editor;
    const order = this.#order();
    scroller.firstElementChild.style.height = `${order.length * ROW_PIXELS}px`;
    const shown = `${this.by} ${segments[current].start}`;
    if (shown !== this.shown) {
      Object.assign(this, { shown, place: order.indexOf(current) });
      const top = this.place * ROW_PIXELS;
      scroller.scrollTop = Math.max(Math.min(scroller.scrollTop, top), top + ROW_PIXELS - scroller.clientHeight);
    }
    const first = Math.floor(scroller.scrollTop / ROW_PIXELS);
    const rows = order.slice(first, first + scroller.clientHeight / ROW_PIXELS + 2).map((index, place) => {
      const { start, end, label, confirmed } = segments[index];
      const cells = [
        clock ? stamp(clock.seconds(start)) : start,
        clock ? `${(clock.seconds(end) - clock.seconds(start)).toFixed(2)} s` : end - start,
        confirmed ? "✓" : uncertainty(segments, index).toFixed(2),
      ].map(text => element("span", {}, text));
      const name = element("span", { title: label }, swatch(palette.fill(label)), label);
      const row = element("div", { className: "row", style: `top: ${(first + place) * ROW_PIXELS}px` }, name, ...cells);
      row.dataset.index = index;
      row.classList.toggle("current", index === current);
      return row;
    });
    scroller.firstElementChild.replaceChildren(...rows);
    for (const heading of this.headings) heading.ariaPressed = heading.dataset.order === this.by;
  }
}
