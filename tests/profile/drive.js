// Clicks through a profile's page, and writes what it saw into <pre id="seen">.
const last = (row) => row.lastElementChild.textContent.trim();
const chosen = (pane) => [...document.querySelectorAll(`#${pane} .chosen`)].map(last);
const find = (pane, text) =>
  [...document.querySelectorAll(`#${pane} tr`)].find((row) => last(row).startsWith(text));
const seen = { title: document.title, images: document.images.length };

find("source", "read ").click();
seen.fromCall = chosen("assembly");
find("assembly", "ds_read_b32").dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
seen.fromInstruction = chosen("source");
seen.cells = [...find("assembly", "ds_read_b32").cells].map((cell) => cell.textContent);
seen.colours = [0, 5].map((n) => getComputedStyle(find("assembly", "ds_read_b32").cells[n]).color);

const out = document.body.appendChild(document.createElement("pre"));
out.id = "seen";
out.textContent = JSON.stringify(seen);
