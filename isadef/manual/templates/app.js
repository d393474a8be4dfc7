// The controls, and which view the address asks for.
"use strict";

const TABS = new Map([
  ["Instructions", ["instruction"]],
  ["Opcode maps", ["map"]],
  ["Operand classes", ["operand class"]],
  ["Registers", ["register", "register class"]],
  ["Rules", ["rule"]],
  ["Functions", ["function", "stage", "term"]],
]);

const byId = (id) => document.getElementById(id);
const show = (id, ...children) => byId(id).replaceChildren(...html("div", {}, children).childNodes);

function chosenMode() {
  const own = MODES.filter((mode) => PROCESSORS.length === 1 || mode.cpu === here.get("cpu"));
  return own.find((mode) => mode.features === here.get("features")) ?? own[0] ?? null;
}

const mapsOn = (mode) => (mode && caseFor(DATA.maps, mode)) ?? [];

function showControls(mode, kinds) {
  const own = MODES.filter((each) => each.cpu === mode?.cpu);
  byId("processor").value = mode?.cpu ?? "";
  show("mode", own.map(({ features }) => html("option", { value: features }, features || "default features")));
  byId("mode").value = mode?.features ?? "";
  byId("mode").hidden = own.length < 2;
  show("tabs", [...TABS].map(([label, each]) => {
    const href = address({ kind: each[0], name: "", q: "" });
    return html("a", { href, class: each === kinds && "chosen" }, label);
  }));
  byId("home").href = address({ kind: "", name: "", q: "" });
}

// The list is long, so it is rebuilt only when what it holds changes.
let listed = "";
function showList(mode, kinds) {
  const query = here.get("q")?.trim() ?? "";
  const wanted = JSON.stringify([mode, query, query || kinds]);
  if (wanted !== listed) {
    listed = wanted;
    const maps = mapsOn(mode).map(([name]) => ({ kind: "map", name }));
    const topics = query ? search(query, mode) : kinds[0] === "map" ? maps
      : SORTED.filter((topic) => kinds.includes(topic.kind) && topic.isOn(mode));
    const saysKind = (topic) => (query ? topic.kind !== "instruction" : kinds.length > 1);
    show("list", topics.map((topic) =>
      linkTo(topic, topic.name, saysKind(topic) && html("small", {}, topic.kind))));
    show("count", `${topics.length} ${query ? "found" : "listed"}`, mode && ` on ${modeName(mode)}`);
    byId("list").scrollTop = 0;
  }
  for (const link of byId("list").children) {
    const state = new URLSearchParams(link.hash.slice(1));
    const isChosen = ["kind", "name"].every((key) => state.get(key) === here.get(key));
    link.classList.toggle("chosen", isChosen);
    if (isChosen) link.scrollIntoView({ block: "nearest" });
  }
}

function view(mode, kind, name) {
  const note = (text) => html("p", { class: "faint" }, text);
  if (kind === "map") {
    const maps = mapsOn(mode);
    const formats = maps.find((each) => each.includes(name)) ?? maps[0];
    return formats ? mapView(formats, mode) : [note("Opcode maps are for one processor."), homeView()];
  }
  if (!name) return kind === "rule" ? rulesView(mode) : homeView();
  const topic = findTopic(kind, name);
  return topic ? topicView(topic, mode) : note(`There is no ${kind} named ${name}.`);
}

function render() {
  here = new URLSearchParams(location.hash.slice(1));
  const mode = chosenMode(), kind = here.get("kind") ?? "instruction", name = here.get("name");
  const kinds = [...TABS.values()].find((each) => each.includes(kind)) ?? TABS.get("Instructions");
  if (byId("search").value !== (here.get("q") ?? "")) byId("search").value = here.get("q") ?? "";
  showControls(mode, kinds);
  showList(mode, kinds);
  show("page", view(mode, kind, name));
  byId("page").scrollTop = 0;
  document.title = [name, mode && modeName(mode), "Instruction set reference"].filter(Boolean).join(" · ");
}

function onKey(event) {
  const isSearching = event.target === byId("search");
  const chosen = byId("list").querySelector(".chosen"), first = byId("list").firstElementChild;
  const moves = new Map([
    ["Enter", chosen ?? first],
    ["ArrowDown", chosen ? chosen.nextElementSibling : first],
    ["ArrowUp", chosen?.previousElementSibling],
  ]);
  if (event.key === "/" && !isSearching) {
    byId("search").focus();
    byId("search").select();
  } else if (isSearching && moves.has(event.key)) {
    moves.get(event.key)?.click();
  } else {
    return;
  }
  event.preventDefault();
}

show("processor", PROCESSORS.length > 1 && html("option", { value: "" }, "All processors"),
  DATA.sets.map(([label, , processors]) => html("optgroup", { label }, processors.map(([cpu, aliases]) =>
    html("option", { value: cpu }, cpu, aliases.length > 0 && ` (${aliases.join(", ")})`)))));
byId("processor").onchange = ({ target }) => { location.hash = address({ cpu: target.value, features: "" }); };
byId("mode").onchange = ({ target }) => { location.hash = address({ features: target.value }); };
byId("search").oninput = ({ target }) => location.replace(address({ q: target.value }));
addEventListener("keydown", onKey);
addEventListener("hashchange", render);
render();
