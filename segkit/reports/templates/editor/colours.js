// A colour for each action. It stays through a rename, and no two of twenty actions share one.

const COLOURS = [
  "#0072b2", "#e69f00", "#009e73", "#f0e442", "#d55e00", "#56b4e9", "#cc79a7", "#5d2e8c", "#a6d854", "#8c510a",
  "#00204d", "#ffc2d1", "#b2182b", "#8ff0d8", "#c8b6ff", "#1b5e20", "#f032e6", "#ffd8a8", "#808000", "#44474f",
];
const NO_ACTION = new Map([["unknown", "#e8e8e8"], ["background", "#cfcfcf"], ["missing", "#fafafa"]]);

export class Palette {
  #places = new Map();

  /** Gives each of the labels that are in use a colour of its own. */
  use(labels) {
    const taken = new Set();
    const isFree = label => this.#places.has(label) && !taken.has(this.#places.get(label));
    const wanting = labels.filter(label => !NO_ACTION.has(label) && !(isFree(label) && taken.add(this.#places.get(label))));
    for (const label of wanting) {
      let place = 0;
      while (taken.has(place)) place++;
      taken.add(place);
      this.#places.set(label, place);
    }
  }

  rename(old, label) {
    if (this.#places.has(old)) this.#places.set(label, this.#places.get(old));
  }

  fill(label) {
    return NO_ACTION.get(label) ?? COLOURS[this.#places.get(label) % COLOURS.length];
  }

  ink(label) {
    const [red, green, blue] = [1, 3, 5].map(at => parseInt(this.fill(label).slice(at, at + 2), 16));
    return 0.3 * red + 0.59 * green + 0.11 * blue > 118 ? "#000" : "#fff";
  }
}
