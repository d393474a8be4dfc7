// DATA, unpacked. A mode is a processor, with at most one feature switched.
"use strict";

const pooled = (at) => DATA.pool[at];
const pooledList = (at) => pooled(at).map(pooled);

const PROCESSORS = DATA.sets.flatMap(([, , processors]) => processors.map(([name]) => name));
const MODES = DATA.modes
  .map(([cpu, features], id) => ({ id, cpu, features }))
  .sort((a, b) => PROCESSORS.indexOf(a.cpu) - PROCESSORS.indexOf(b.cpu)
    || a.features.localeCompare(b.features));

// `cases` alternates between a thing and the modes that have it.
function caseFor(cases, mode) {
  for (let at = 0; at < cases.length; at += 2) {
    if (pooled(cases[at + 1]).includes(mode.id)) return pooled(cases[at]);
  }
  return null;
}

// Anything with a name and a page.
class Topic {
  constructor(kind, name) {
    Object.assign(this, { kind, name, encodings: [], pages: [], modes: new Set() });
    this.words = name.toLowerCase();
  }

  include(cases) {
    for (let at = 1; at < cases.length; at += 2) {
      for (const id of pooled(cases[at])) this.modes.add(id);
    }
  }

  isOn(mode) {
    return !mode || this.modes.has(mode.id);
  }

  variantsOn(mode) {
    const found = [];
    for (const [suffix, opcode, match, number, shared, ...cases] of this.encodings) {
      const detail = caseFor(cases, mode);
      if (!detail) continue;
      const [format, size, literal, rank, implied, runs, operands, rules, usage] = pooled(detail[0]);
      const [lines, remark, source, spellings] = pooled(shared);
      found.push({
        opcode, number, format, size, literal, rank, remark, source, spellings,
        mnemonic: this.name + suffix,
        usage: pooled(usage),
        word: BigInt(`0x${match}`) | BigInt(`0x${implied}`),
        rows: pooledList(runs),
        operands: pooledList(operands),
        rules: pooledList(rules),
        facts: pooledList(detail[1]),
        body: lines.map(pooled).join("\n"),
      });
    }
    return found.sort((a, b) => a.rank - b.rank || a.size - b.size);
  }

  // Each page is a list of sections, and each of those a heading and its blocks.
  pagesOn(mode) {
    return (caseFor(this.pages, mode) ?? []).map((sections) =>
      sections.map(pooled).map(([heading, ...blocks]) => [heading, blocks.map(pooled)]));
  }
}

const TOPICS = new Map();
const findTopic = (kind, name) => TOPICS.get(`${kind}/${name}`);
function addTopic(kind, name) {
  if (!findTopic(kind, name)) TOPICS.set(`${kind}/${name}`, new Topic(kind, name));
  return findTopic(kind, name);
}

// Where an opcode is found: its mnemonic may change between processors.
const OPCODES = new Map();
for (const [name, encodings] of DATA.instructions) {
  const topic = addTopic("instruction", name);
  const words = new Set([name]);
  topic.encodings = encodings;
  for (const [suffix, opcode, , , shared, ...cases] of encodings) {
    topic.include(cases);
    for (const word of [name + suffix, opcode, ...pooled(shared)[3]]) words.add(word);
    OPCODES.set(opcode, (OPCODES.get(opcode) ?? new Set()).add(topic));
  }
  topic.words = [...words].join(" ").toLowerCase();
}

// What a name in a table or in code links to.
const RECORDS = new Map();
for (const [kind, name, ...cases] of DATA.pages) {
  const topic = addTopic(kind, name);
  topic.pages = cases;
  topic.include(cases);
  if (kind !== "instruction") RECORDS.set(name, topic);
}

const SORTED = [...TOPICS.values()].sort((a, b) => (a.name < b.name ? -1 : +(a.name > b.name)));

// Every word must occur. Whole names come first, then beginnings, then other names for it.
function search(query, mode) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const rank = ({ name }) => {
    const lower = name.toLowerCase();
    if (lower === words[0]) return 0;
    return lower.startsWith(words[0]) ? 1 : lower.includes(words[0]) ? 2 : 3;
  };
  return SORTED
    .filter((topic) => topic.isOn(mode) && words.every((word) => topic.words.includes(word)))
    .sort((a, b) => rank(a) - rank(b) || (b.kind === "instruction") - (a.kind === "instruction"));
}

// The other mnemonics that a topic's opcodes have.
function namesakes(topic) {
  const all = topic.encodings.flatMap(([, opcode]) => [...OPCODES.get(opcode)]);
  return [...new Set(all)].filter((other) => other !== topic);
}

// For formats that share a map: the instructions at each opcode number.
function opcodeMap(formats, mode) {
  const cells = new Map();
  for (const topic of SORTED) {
    for (const [, , , number, , ...cases] of topic.encodings) {
      const detail = caseFor(cases, mode);
      if (detail && formats.includes(pooled(detail[0])[0])) {
        cells.set(number, (cells.get(number) ?? new Set()).add(topic));
      }
    }
  }
  return cells;
}
