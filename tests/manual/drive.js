// Uses the site as a reader would, and leaves what it saw in the page, as JSON.
"use strict";

const seen = { errors: [] };
const texts = (selector) => [...document.querySelectorAll(selector)].map((x) => x.textContent);
const one = (selector) => document.querySelector(selector);

// Events come later than the page is dumped, so each step delivers its own.
function settle() {
  dispatchEvent(new Event("hashchange"));
  return {
    list: texts("#list a"), page: one("#page").textContent, summaries: texts("summary b"),
    diagram: texts("details:first-of-type svg text:not(.index)"), cells: texts(".map td"),
  };
}
function enter(id, value, event) {
  one(id).value = value;
  one(id).dispatchEvent(new Event(event));
}
const ACTIONS = {
  processor: (name) => enter("#processor", name, "change"),
  mode: (name) => enter("#mode", name, "change"),
  type: (text) => enter("#search", text, "input"),
  press: (key) => one("#search").dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true })),
  click: (text) => [...document.querySelectorAll("a")].find((x) => x.textContent === text).click(),
};

try {
  seen.steps = STEPS.map(([action, argument]) => (ACTIONS[action](argument), settle()));
  seen.pages = 0;
  const tags = new Set();
  for (const mode of [null, MODES[0], MODES.at(-1)]) {
    const sample = SORTED.filter((_, at) => SORTED.length < 100 || at % 7 === 0);
    const maps = mapsOn(mode).map(([name]) => ({ kind: "map", name }));
    for (const { kind, name } of [...sample, ...maps, { kind: "rule" }, { kind: "instruction" }]) {
      for (const node of html("div", {}, view(mode, kind, name)).querySelectorAll("*")) tags.add(node.localName);
      seen.pages += 1;
    }
  }
  seen.tags = [...tags];
} catch (error) {
  seen.errors.push(error.stack);
}
seen.title = document.title;
document.body.replaceChildren(html("pre", { id: "seen" }, JSON.stringify(seen)));
