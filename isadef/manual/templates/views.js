// What the main pane shows.
"use strict";

const MOST_OPEN = 8;
const MAP_COLUMNS = 8;
const MOST_HELPER_LINES = 8;
const LONGEST_EXAMPLE = 4;

const modeName = (mode) => `${mode.cpu} ${mode.features}`.trim();
const heading = (text, remark) => html("h2", {}, text, remark && html("small", {}, remark));
const title = (text, remark) => html("h1", {}, text, html("small", {}, remark));

function homeView() {
  const count = (cpu) => {
    const mode = MODES.find((each) => each.cpu === cpu);
    return SORTED.filter((topic) => topic.kind === "instruction" && topic.isOn(mode)).length;
  };
  return [
    title("Instruction set reference", ""),
    html("p", {}, "Choose a processor, then search for a mnemonic, an opcode, a class or a rule. "
      + "Press / to search, and the arrow keys to go through the results."),
    DATA.sets.map(([name, doc, processors]) => [
      heading(name, doc),
      table(["Processor", "Mnemonics", "Other names"], processors.map(([cpu, aliases]) =>
        [html("a", { href: address({ cpu, features: "" }) }, cpu), count(cpu), aliases.join(", ")])),
    ]),
  ];
}

// A link for each processor that has the topic, with the switch that it takes if it takes one.
function chips(topic, shown) {
  const having = MODES.filter((mode) => topic.isOn(mode));
  const first = having.filter((mode) => mode === having.find((each) => each.cpu === mode.cpu));
  return html("div", { class: "chips" }, first.map((mode) => {
    const href = address({ cpu: mode.cpu, features: mode.features });
    return html("a", { href, class: mode.cpu === shown?.cpu && "chosen" }, modeName(mode));
  }));
}

function topicView(topic, chosen) {
  const having = MODES.filter((mode) => topic.isOn(mode));
  const mode = chosen ?? having.findLast((each) => !each.features) ?? having[0];
  const others = namesakes(topic);
  if (!topic.isOn(mode)) {
    const instead = others.filter((other) => other.isOn(mode)).map((other) => linkTo(other));
    return [
      title(topic.name, topic.kind),
      instead.length > 0 && html("p", {}, `On ${modeName(mode)} it is `, separated(instead), "."),
      html("p", {}, `${modeName(mode)} does not have it. These do:`),
      chips(topic),
    ];
  }
  const variants = topic.variantsOn(mode);
  const pages = topic.pagesOn(mode).map((sections, at) => [
    at > 0 && html("hr", {}),
    sections.filter(([name]) => name !== "Processors")
      .map(([name, blocks]) => [name && heading(name), blocks.map(block)]),
  ]);
  return [
    title(topic.name, `${topic.kind} on ${modeName(mode)}`),
    chips(topic, mode),
    variants.length > 0 && instructionView(variants, others, mode),
    pages,
  ];
}

function instructionView(variants, others, mode) {
  const isOpen = (at) => at === 0 || variants.length <= MOST_OPEN;
  const rules = new Map(variants.flatMap((each) => each.rules).map((rule) => [`${rule}`, rule]));
  const about = [
    ["Also written", distinct(variants.flatMap((each) => each.spellings)).join(", ")],
    ["Other names", separated(others.map((other) => linkTo(other)))],
    ["Source", distinct(variants.map((each) => each.source)).join(", ")],
  ];
  const hasOneBody = distinct(variants.map((each) => each.body + each.remark)).length === 1;
  return [
    hasOneBody && [heading("Meaning"), meaning(variants[0], mode)],
    heading(variants.length > 1 ? `${variants.length} encodings` : "Encoding"),
    variants.map((each, at) => variantView(each, isOpen(at), !hasOneBody && meaning(each, mode))),
    rules.size > 0 && [heading("Operand rules"), table([], [...rules.values()])],
    heading("Names and source"),
    table([], about.filter(([, value]) => value.length)),
  ];
}

// The body, and the description's own functions that it calls if they are short.
function meaning({ body, remark }, mode) {
  const called = distinct(body.match(/\w+(?=\()/g)).map((name) => findTopic("function", name));
  const texts = called.filter((topic) => topic?.isOn(mode)).map((topic) => topic.pagesOn(mode)[0][0][1][0][1]);
  const helpers = texts.join("\n").split("\n").length <= MOST_HELPER_LINES ? texts : [];
  return [remark && html("p", {}, remark), body && code([body, ...helpers].join("\n\n"))];
}

function variantView(variant, open, ownMeaning) {
  const { size, literal, number } = variant;
  const summary = [variant.format, number !== null && `opcode ${hex(number)}`, `${size} bytes`];
  const length = literal ? `${size} bytes, and ${literal} more with a literal` : `${size} bytes`;
  return html("details", { open },
    html("summary", {}, html("small", {}, summary.filter(Boolean).join(" · ")),
      html("b", {}, variant.mnemonic), variant.usage),
    diagram(variant.rows, variant.word),
    table(["Operand", "Role", "Class", "Takes"], variant.operands),
    table([], [["Opcode", [variant.opcode]], ["Size", length], ...variant.facts]),
    ownMeaning);
}

function mapView(formats, mode) {
  const cells = opcodeMap(formats, mode);
  const links = (number) => [...cells.get(number) ?? []].map((topic) =>
    linkTo(topic, topic.name.split(/(?<=_)/).map((part) => [part, html("wbr", {})])));
  const top = [title(formats[0], `opcode map on ${modeName(mode)}`)];
  if (formats.length > 1) top.push(html("p", { class: "faint" }, `With ${formats.slice(1).join(", ")}.`));
  if (cells.has(null)) return [top, html("p", {}, "It has no opcode field: ", separated(links(null)))];

  const columns = Array.from({ length: MAP_COLUMNS }, (_, at) => at);
  const starts = distinct([...cells.keys()].map((number) => number - number % MAP_COLUMNS));
  return [top, html("table", { class: "map" },
    html("tr", {}, html("th", {}), columns.map((at) => html("th", {}, `+${at}`))),
    starts.sort((a, b) => a - b).map((start) => html("tr", {},
      html("th", {}, hex(start)),
      columns.map((at) => html("td", { title: hex(start + at) }, links(start + at))))))];
}

// Each rule in a row, with the distance of a hazard, and its example if that is short.
function rulesView(mode) {
  const families = new Map();
  for (const topic of SORTED.filter((each) => each.kind === "rule" && each.isOn(mode))) {
    const pages = topic.pagesOn(mode ?? MODES.find((each) => topic.isOn(each)));
    const facts = pages.flatMap(([[, [[, , rows]]]]) => rows);
    const values = (label) => distinct(facts.filter((row) => row[0] === label).map((row) => row[1]));
    const example = new Map(pages[0]).get("Example")?.[0][1] ?? "";
    const family = topic.name.split(".")[0];
    families.set(family, [...families.get(family) ?? [], [
      [linkTo(topic), mode && html("div", { class: "faint" }, values("Distance").join("; "))],
      values("Why")[0] ?? values("Finds")[0] ?? "",
      [example && example.split("\n").length <= LONGEST_EXAMPLE && code(example)],
    ]]);
  }
  return [
    title("Rules", mode ? `on ${modeName(mode)}` : "choose a processor to see distances"),
    html("div", { class: "rules" }, [...families].map(([family, rows]) =>
      [heading(family), table(["Rule", "Why", "Example"], rows)])),
  ];
}
