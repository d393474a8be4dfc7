// Parts of pages. A description's text only ever becomes a text node, never markup.
"use strict";

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}
const html = (tag, attributes, ...children) =>
  filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const hex = (number) => `0x${number.toString(16)}`;
const distinct = (items) => [...new Set(items)];
const separated = (nodes) => nodes.map((node, at) => [at > 0 && ", ", node]);

// The address holds all the state, so that any view can be bookmarked.
let here = new URLSearchParams();
function address(changes) {
  const state = { ...Object.fromEntries(here), ...changes };
  return `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value))}`;
}
const linkTo = (topic, ...label) =>
  html("a", { href: address({ kind: topic.kind, name: topic.name }) }, label.length ? label : topic.name);

// Prose, with links for the words that can only be a record's or a rule's name.
function linked(text) {
  return text.split(/((?<!\$)\{\w+\}|[a-z]+\.[\w-]+|\w+)/).map((word) => {
    if (/^\{\w+\}$/.test(word)) return html("var", {}, word.slice(1, -1));
    const isName = RECORDS.has(word) && /[A-Z._]/.test(word);
    return isName ? linkTo(RECORDS.get(word)) : word;
  });
}

const KEYWORDS = new Set("and def elif else for if in not or pass return True False".split(" "));
function code(text) {
  const tokens = text.split(/(#.*|'[^'\n]*'|"[^"\n]*"|\w+)/);
  return html("pre", {}, tokens.map((token, at) => {
    if (at % 2 === 0) return token;
    const topic = RECORDS.get(token);
    if (topic && (topic.kind !== "function" || tokens[at + 1].startsWith("("))) return linkTo(topic);
    const style = KEYWORDS.has(token) ? "keyword" : token[0] === "#" ? "comment"
      : /^[\d'"]/.test(token) && "number";
    return style ? html("span", { class: style }, token) : token;
  }));
}

// With no heads, each row is a label and a value.
function table(heads, rows) {
  if (!rows.length) return null;
  const cell = (value, at) =>
    html(at || heads.length ? "td" : "th", {}, typeof value === "string" ? linked(value) : value);
  return html("table", {},
    heads.length > 0 && html("thead", {}, html("tr", {}, heads.map((head) => html("th", {}, head)))),
    html("tbody", {}, rows.map((row) => html("tr", {}, row.map(cell)))));
}

function block([type, ...parts]) {
  if (type === "Table") return table(...parts);
  return type === "Code" ? code(parts[0]) : html("p", {}, linked(parts[0]));
}

const BIT = 27, BOX = 28, LETTER = 7.3, MARGIN = 36;

// Rows of [high, low, label, role], to scale. `word` has the bits that are fixed.
function diagram(rows, word) {
  let top = 0;
  const drawn = rows.map((runs) => {
    const cells = runs.map((run) => field(run, word, MARGIN + (runs[0][0] - run[0]) * BIT));
    const row = svg("g", { transform: `translate(0 ${top + 14})` }, cells.map(([node]) => node));
    top += 14 + BOX + Math.max(...cells.map(([, depth]) => depth)) + 4;
    return row;
  });
  const bits = Math.max(...rows.map((runs) => runs[0][0] - runs.at(-1)[1] + 1));
  const width = MARGIN + bits * BIT + 2;
  const label = rows.flat().map(([high, low, name]) => `${high}:${low} ${name}`).join(", ");
  return svg("svg", { viewBox: `0 0 ${width} ${top}`, width, role: "img", "aria-label": label }, drawn);
}

// A field's drawing, and how far its label reaches beneath the box.
function field([high, low, label, role], word, left) {
  const count = high - low + 1, width = count * BIT, middle = left + width / 2;
  const centre = (bit) => left + (high - bit + 0.5) * BIT;
  const bits = Array.from({ length: count }, (_, at) => high - at);
  const isFixed = role === "fixed" || role === "opcode";
  const fits = label.length * LETTER < width - 2;
  const ticks = bits.slice(1).map((bit) => centre(bit) - BIT / 2);
  const group = svg("g", { class: role },
    svg("title", {}, `${label || "fixed"}: bit${count > 1 ? `s ${high} to` : ""} ${low}`),
    svg("rect", { x: left, width, height: BOX }),
    ticks.map((x) => svg("line", { x1: x, x2: x, y1: BOX - 3, y2: BOX })),
    distinct([high, low]).map((bit) => svg("text", { class: "index", x: centre(bit), y: -4 }, bit)),
    isFixed && bits.map((bit) => svg("text", { x: centre(bit), y: 18 }, `${word >> BigInt(bit) & 1n}`)));
  if (!label) return [group, 0];
  if (fits && !isFixed) {
    group.append(svg("text", { x: middle, y: 18 }, label));
    return [group, 0];
  }
  if (fits) {
    group.append(svg("text", { class: "beneath", x: middle, y: BOX + 13 }, label));
    return [group, 16];
  }
  const transform = `translate(${middle + 5} ${BOX + 8}) rotate(-48)`;
  group.append(svg("text", { class: "slanted", transform }, label));
  return [group, 10 + label.length * LETTER * 0.7];
}
