// The dialog that changes one heading's qualifiers. Each change is saved at once.

import { $, h, icon, redraw } from "./dom.js";
import { events } from "./draft.js";

const dialog = $("qualifier-dialog");
const filter = $("qualifier-filter");
let currentRow, onchange, names, shown, cursor;

/** `row()` gives the heading as it stands, and `changed(row, qualifiers)` saves it. */
export function chooseQualifiers(row, changed, closed) {
  [currentRow, onchange, dialog.onclose] = [row, changed, closed];
  const { name, qualifiers, descriptor } = row();
  names = [...new Set([...qualifiers.map((qualifier) => qualifier.name), ...descriptor.allowable_qualifiers])];
  $("qualifier-title").textContent = `Qualifiers of ${name}`;
  filter.value = "";
  cursor = 0;
  dialog.showModal();
  draw();
}

const chosen = (name) => currentRow().qualifiers.find((qualifier) => qualifier.name === name);

function set(name, qualifier) {
  cursor = shown.indexOf(name);
  const all = names.map((other) => (other === name ? qualifier : chosen(other)));
  onchange(currentRow(), all.filter(Boolean));
}

const toggle = (name) => set(name, chosen(name) ? null : { name, major: false });

function star(name) {
  if (!currentRow().descriptor.check_tag) set(name, { name, major: !chosen(name)?.major });
}

function item(name, index) {
  const box = { type: "checkbox", checked: Boolean(chosen(name)), "data-key": name, onchange: () => toggle(name) };
  const button = {
    class: "icon quiet star",
    "aria-label": `Star ${name}`,
    "aria-pressed": Boolean(chosen(name)?.major),
    "data-key": `*${name}`,
    disabled: currentRow().descriptor.check_tag,
    onclick: () => star(name),
  };
  return h(
    "li",
    { class: index === cursor && "cursor" },
    h("label", { class: "check" }, h("input", box), name),
    h("button", button, icon("star")),
  );
}

function draw() {
  if (!currentRow()) return dialog.close();
  const typed = filter.value.trim().toLowerCase();
  shown = names.filter((name) => name.includes(typed));
  shown.sort((a, b) => b.startsWith(typed) - a.startsWith(typed));
  redraw(
    $("qualifiers"),
    shown.length ? shown.map(item) : [h("li", { class: "empty" }, "This heading allows no such qualifier.")],
  );
  $("qualifiers").children[cursor]?.scrollIntoView({ block: "nearest" });
}

filter.oninput = () => {
  cursor = 0;
  draw();
};

dialog.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const act = event.target === filter && { Enter: toggle, "*": star }[event.key];
  if (!step && !act) return;
  event.preventDefault();
  if (!shown.length) return;
  if (act) {
    act(shown[cursor]);
    filter.select();
  } else {
    cursor = (cursor + step + shown.length) % shown.length;
    filter.focus();
    draw();
  }
});

events.addEventListener("change", () => dialog.open && queueMicrotask(draw));
