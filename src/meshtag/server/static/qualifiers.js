// The dialog that changes one heading's qualifiers. Each change is saved at once.

import { $, h, icon, redraw } from "./dom.js";
import { events } from "./draft.js";

const dialog = $("qualifier-dialog");
const filter = $("qualifier-filter");
let currentRow, onchange, names, shown, cursor;

/** `row()` gives the heading as it stands, and `changed(row, qualifiers)` saves it. */
export function chooseQualifiers(row, changed, closed) {
  [currentRow, onchange, dialog.onclose] = [row, changed, closed];
  const { name, qualifiers, allowed } = row();
  names = [...new Set([...qualifiers.map((qualifier) => qualifier.name), ...allowed])];
  $("qualifier-title").textContent = `Qualifiers of ${name}`;
  filter.value = "";
  dialog.showModal();
  moveTo(0);
}

const chosen = (name) => currentRow().qualifiers.find((qualifier) => qualifier.name === name);

function set(name, qualifier) {
  cursor = shown.indexOf(name);
  const others = currentRow().qualifiers.filter((other) => other.name !== name);
  onchange(currentRow(), qualifier ? [...others, qualifier] : others);
}

const toggle = (name) => set(name, chosen(name) ? null : { name, major: false });

function star(name) {
  if (currentRow().starrable) set(name, { name, major: !chosen(name)?.major });
}

function item(name, index) {
  const box = { type: "checkbox", checked: Boolean(chosen(name)), onchange: () => toggle(name) };
  const button = {
    class: "icon quiet star",
    "aria-label": `Star ${name}`,
    "aria-pressed": Boolean(chosen(name)?.major),
    disabled: !currentRow().starrable,
    onclick: () => star(name),
  };
  return h(
    "li",
    { class: index === cursor && "cursor", "data-key": name },
    h("label", { class: "check" }, h("input", box), name),
    h("button", button, icon("star")),
  );
}

function draw() {
  const typed = filter.value.trim().toLowerCase();
  shown = names.filter((name) => name.includes(typed));
  shown.sort((a, b) => b.startsWith(typed) - a.startsWith(typed));
  redraw(
    $("qualifiers"),
    shown.length ? shown.map(item) : [h("li", { class: "empty" }, "This heading allows no such qualifier.")],
  );
}

function moveTo(index) {
  cursor = index;
  draw();
  $("qualifiers").children[cursor]?.scrollIntoView({ block: "nearest" });
}

filter.oninput = () => moveTo(0);

dialog.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const act = event.target === filter && { Enter: toggle, "*": star }[event.key];
  if (!step && !act) return;
  event.preventDefault();
  if (!shown.length) return;
  if (act) {
    if (!event.repeat) act(shown[cursor]);
    filter.select();
  } else {
    filter.focus();
    moveTo((cursor + step + shown.length) % shown.length);
  }
});

events.addEventListener("change", () => dialog.open && draw());
