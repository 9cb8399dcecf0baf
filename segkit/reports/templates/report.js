// Sorts the report's tables, and unpacks a run's recordings when its section comes into view.

const { classes, colours, widths } = JSON.parse(document.getElementById("data").textContent);
const [FIRST_ROWS, MORE_ROWS, OPEN_ROWS] = [10, 200, 3];

function make(tag, attributes = {}, ...children) {
  const isDrawn = ["svg", "rect", "title", "pattern", "path", "text"].includes(tag);
  const made = isDrawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** Numbers by value and text in natural order. What is empty comes last either way. */
function ordering(direction) {
  return (a, b) => {
    if (a === null || b === null) return (a === null) - (b === null);
    return direction * (typeof a === "number" && typeof b === "number" ? a - b : `${a}`.localeCompare(b, undefined, { numeric: true }));
  };
}

/** Calls `sort` with a column and a direction when that column's heading is pressed. */
function makeSortable(table, sort) {
  const headings = [...table.tHead.rows[0].cells];
  headings.forEach((heading, column) => {
    heading.onclick = () => {
      const isRising = heading.ariaSort !== "ascending";
      for (const other of headings) other.ariaSort = null;
      heading.ariaSort = isRising ? "ascending" : "descending";
      sort(column, isRising ? 1 : -1);
    };
  });
}

for (const table of document.querySelectorAll("table")) {
  const valueOf = cell => (cell.matches(".number") ? parseFloat(cell.textContent.replace(/^best.*/, "0")) : cell.textContent);
  makeSortable(table, (column, direction) => {
    const values = new Map([...table.tBodies[0].rows].map(row => [row, row.cells[column].textContent ? valueOf(row.cells[column]) : null]));
    table.tBodies[0].append(...[...values.keys()].sort((a, b) => ordering(direction)(values.get(a), values.get(b))));
  });
}

/** A class has one look in all of a dataset's timelines. The colours come round again with a pattern. */
function fill(dataset, label) {
  if (["not scored", "missing"].includes(label)) return "#eee";
  const place = label.startsWith("unmatched ") ? -1 : classes[dataset].indexOf(label);
  if (place >= 0 && place < colours.length) return colours[place];
  if (!document.getElementById(`look${place}`)) {
    const round = Math.floor(place / colours.length);
    const turned = { id: `look${place}`, width: 7, height: 7, patternUnits: "userSpaceOnUse", patternTransform: `rotate(${[45, 0, 135, 90].at(round % 4)})` };
    const ground = make("rect", { width: 7, height: 7, fill: place < 0 ? "#bbb" : colours[place % colours.length] });
    document.getElementById("looks").append(make("pattern", turned, ground, make("rect", { width: 2, height: 7, fill: round > 3 ? "#000" : "#fff" })));
  }
  return `url(#look${place})`;
}

function timeline(dataset, bands) {
  const seen = new Set();
  const drawn = bands.map(([title, names, ids, lengths]) => {
    const [picture, frames] = [make("svg"), lengths.reduce((a, b) => a + b)];
    let start = 0;
    ids.forEach((id, i) => {
      const place = { x: `${(100 * start) / frames}%`, width: `${(100 * lengths[i]) / frames}%`, height: "100%" };
      const about = make("title", {}, `${names[id]}: frames ${start} to ${(start += lengths[i])}`);
      picture.append(make("rect", { ...place, fill: fill(dataset, names[id]) }, about));
      seen.add(names[id].startsWith("unmatched ") ? "unmatched cluster" : names[id]);
    });
    return make("div", { class: "band" }, title, picture);
  });
  const sample = label => make("svg", {}, make("rect", { width: 12, height: 12, fill: fill(dataset, label) }));
  return [...drawn, make("div", { class: "key" }, ...[...seen].map(label => make("span", {}, sample(label), label)))];
}

function chart(points, caption, across, up) {
  const [xs, ys] = [0, 1].map(axis => points.map(point => point[axis]));
  const [left, right, low, high] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  const placed = points.map(([x, y]) => `${50 + (260 * (x - left)) / (right - left || 1)},${130 - (120 * (y - low)) / (high - low || 1)}`);
  const text = (x, y, anchor, words) => make("text", { x, y, "text-anchor": anchor, "font-size": 11 }, words);
  const picture = make("svg", { viewBox: "0 0 320 150", role: "img", "aria-label": caption },
    make("path", { d: "M50 8V131H312", fill: "none", stroke: "#888" }),
    make("path", { d: `M${placed.join("L")}`, fill: "none", stroke: colours[0], "stroke-width": 1.5 }),
    text(46, 16, "end", high), text(46, 74, "end", up), text(46, 131, "end", low),
    text(50, 145, "start", left), text(180, 145, "middle", across), text(312, 145, "end", right));
  return make("figure", {}, picture, make("figcaption", {}, caption));
}

function showActivities(section, held) {
  for (const { name, splits, curve, path } of held.activities ?? []) {
    const counts = Object.entries(Object.groupBy(Object.values(splits), split => split)).map(([split, all]) => `${all.length} ${split}`);
    section.querySelector(".activities").append(
      make("h3", {}, `Activity ${name}`), make("p", {}, `Recordings: ${counts.join("; ")}.`),
      curve ? chart(held.losses[curve], "The training loss.", "step", "loss") : "",
      path ? chart(path.points, `The model's path from ${path.of} (across) to ${path.to} (up).`, "frame", "frame") : "");
  }
}

function showRecordings(section, held) {
  const { dataset, run } = section.dataset;
  const names = [...new Set([...held.names, ...Object.keys(held.remarks)])];
  const own = (table, name) => (table && Object.hasOwn(table, name) ? table[name] : null);
  const activityOf = name => held.activities.find(one => Object.hasOwn(one.splits, name));
  const described = held.activities ? { activity: name => activityOf(name)?.name, split: name => activityOf(name)?.splits[name] } : {};
  if (Object.keys(held.remarks).length) described.remarks = name => own(held.remarks, name);
  const columns = [
    { title: "recording", values: names }, ...held.columns,
    ...Object.entries(described).map(([title, of]) => ({ title, values: names.map(of) })),
  ];
  const needs = 24 + 8 * held.columns.length + 14 * Object.keys(described).length;
  const [body, search, more] = [make("tbody"), make("input", { type: "search", placeholder: "Find a recording" }), make("button")];
  const kindOf = column => ({ class: "digits" in column ? "number" : "" });
  const headings = columns.map(column => make("th", kindOf(column), make("button", {}, column.title)));
  const table = make("table", { class: `needs-${widths.find(width => width >= needs) ?? widths.at(-1)}` }, make("thead", {}, make("tr", {}, ...headings)), body);
  section.querySelector(".recordings").append(make("p", {}, search), table, make("p", {}, more));

  let [order, shown] = [[...names.keys()], FIRST_ROWS];
  const sort = (column, direction) => {
    order.sort((a, b) => ordering(direction)(columns[column].values[a] ?? null, columns[column].values[b] ?? null));
    draw();
  };
  function rowOf(i, isOpen) {
    const row = make("tr", {}, ...columns.map(column => {
      const value = column.values[i] ?? "";
      return make("td", { ...kindOf(column), "data-title": column.title }, value.toFixed?.(column.digits) ?? value);
    }));
    if (!held.timelines || i >= held.names.length) return [row];
    const [detail, opener] = [make("td", { colspan: columns.length }), make("a", { href: `#run-${run}` }, names[i])];
    const below = make("tr", { hidden: "" }, detail);
    const bands = own(held.timelines, names[i]);
    const toggle = () => {
      below.style.display = below.toggleAttribute("hidden") ? "none" : "";
      if (detail.hasChildNodes()) return;
      detail.append(...(bands ? timeline(dataset, bands) : [`This page holds only the worst recordings' timelines. For all of this run's: segkit report ${run}`]));
      if (own(held.losses, names[i])) detail.append(make("details", {}, make("summary", {}, "Loss curve"), chart(held.losses[names[i]], "The training loss.", "epoch", "loss")));
    };
    below.style.display = "none";
    opener.onclick = event => (event.preventDefault(), toggle());
    row.cells[0].replaceChildren(opener);
    if (isOpen) toggle();
    return [row, below];
  }
  function draw() {
    const found = order.filter(i => names[i].toLowerCase().includes(search.value.toLowerCase()));
    body.replaceChildren(...found.slice(0, shown).flatMap((i, place) => rowOf(i, place < OPEN_ROWS)));
    Object.assign(more, { hidden: found.length <= shown, textContent: `Show more of the ${found.length} recordings` });
  }
  search.oninput = draw;
  more.onclick = () => ((shown += MORE_ROWS), draw());
  makeSortable(table, sort);
  headings[held.columns.length ? 1 : 0].click();
}

async function unpack(section) {
  watcher.unobserve(section);
  const bytes = Uint8Array.from(atob(section.querySelector("script").textContent), letter => letter.charCodeAt(0));
  const held = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
  showActivities(section, held);
  showRecordings(section, held);
}

const sections = [...document.querySelectorAll("section")];
const watcher = new IntersectionObserver(entries => entries.forEach(entry => entry.isIntersecting && unpack(entry.target)));
if (sections.length <= 8) sections.forEach(unpack); // so that a short report prints whole
else sections.forEach(section => watcher.observe(section));
