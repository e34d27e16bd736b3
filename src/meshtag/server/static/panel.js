// The open record's headings, and all that can be decided about them.

import { $, count, h, icon, redraw } from "./dom.js";
import { drawPassage, revealEvidence } from "./passage.js";
import { chooseQualifiers } from "./qualifiers.js";
import { decisionOf, drawRow, rowsOf } from "./rows.js";
import { searchMesh } from "./search.js";

const added = {}; // descriptors found by searching, which a record fetched earlier does not describe
let record, draft, rows, activeUi, expanded, threshold, modelThreshold;

const rowOf = (ui) => rows.find((row) => row.ui === ui);
const elementOf = (ui) => [...$("headings").children].find((element) => element.dataset.ui === ui);
const undecidedRows = () => rows.filter((row) => row.state === "undecided");

export function setModelThreshold(value) {
  threshold = modelThreshold = value;
}

export function showHeadings(newRecord, newDraft) {
  [record, draft, rows, expanded] = [newRecord, newDraft, [], new Set()];
  activeUi = null;
  draw();
  $("headings").parentElement.scrollTop = 0;
  activate((undecidedRows()[0] ?? rows[0])?.ui, true);
}

export function draw() {
  const { review } = draft;
  const position = rows.findIndex((row) => row.ui === activeUi);
  const hadFocus = $("headings").contains(document.activeElement);
  rows = rowsOf({ ...record, descriptors: { ...added, ...record.descriptors } }, review, threshold);
  redraw(
    $("headings"),
    rows.map((row) => drawRow(row, expanded.has(row.ui))),
  );
  const nearest = rows[Math.max(0, Math.min(position, rows.length - 1))];
  activate((rowOf(activeUi) ?? nearest)?.ui, hadFocus && !$("headings").contains(document.activeElement));

  const accepted = rows.filter((row) => row.state === "accepted").length;
  $("tally").textContent = `${accepted} accepted · ${undecidedRows().length} undecided`;
  $("no-headings").hidden = rows.length > 0;
  $("accept-rest").disabled = !undecidedRows().length;
  $("threshold").value = threshold;
  $("threshold-value").value = threshold.toFixed(2);
  $("threshold-reset").disabled = threshold === modelThreshold;

  const types = [...new Set([...record.suggestions.publication_types, ...review.publication_types])];
  $("types").hidden = !types.length;
  redraw(
    $("type-list"),
    types.map((name) => typeButton(name, review.publication_types.includes(name))),
  );
}

function typeButton(name, accepted) {
  const onclick = () => draft.change({ types: { [name]: !accepted } }, `${accepted ? "Removed" : "Accepted"} ${name}`);
  return h("button", { class: "accept", "aria-pressed": accepted, "data-key": name, onclick }, icon("accept"), name);
}

/** Only the active row is in the tab order, so that Tab leaves the list quickly. */
function activate(ui, focus) {
  activeUi = ui;
  for (const element of $("headings").children) {
    const active = element.dataset.ui === ui;
    element.classList.toggle("active", active);
    for (const part of [element, ...element.querySelectorAll("a, button")]) part.tabIndex = active ? 0 : -1;
  }
  light(ui);
  if (focus && ui) {
    elementOf(ui).focus({ preventScroll: true });
    elementOf(ui).scrollIntoView({ block: "nearest" });
  }
}

let litUi;

function light(ui) {
  drawPassage(record, rows, rowOf(ui));
  if (ui !== litUi) revealEvidence();
  litUi = ui;
}

function save(row, decision, label) {
  draft.change({ decisions: { [row.ui]: decision } }, `${label} ${row.name}`);
}

function decide(row, state) {
  if (row.state === state) return;
  if (state === "undecided") save(row, null, "Cleared");
  else save(row, decisionOf(row, state === "accepted"), state === "accepted" ? "Accepted" : "Rejected");
}

// Starring or qualifying a heading accepts it. A starred qualifier makes its heading a major topic.
const ROW_ACTIONS = {
  accept: (row) => decide(row, row.state === "accepted" ? "undecided" : "accepted"),
  reject: (row) => decide(row, row.state === "rejected" ? "undecided" : "rejected"),
  clear: (row) => decide(row, "undecided"),
  star(row) {
    if (row.descriptor?.check_tag) return;
    const qualifiers = row.qualifiers.map(({ name }) => ({ name, major: false }));
    save(row, decisionOf({ ...row, major: !row.major, qualifiers }, true), row.major ? "Unstarred" : "Starred");
  },
  qualify({ ui, descriptor }) {
    if (!descriptor?.allowable_qualifiers.length) return;
    const starred = (qualifiers) => qualifiers.some((qualifier) => qualifier.major);
    const ownStar = rowOf(ui).major && !starred(rowOf(ui).qualifiers);
    chooseQualifiers(
      () => rowOf(ui),
      (row, qualifiers) =>
        save(row, decisionOf({ ...row, qualifiers, major: ownStar || starred(qualifiers) }, true), "Qualified"),
      () => activate(activeUi, true),
    );
  },
  expand(row) {
    if (!expanded.delete(row.ui)) expanded.add(row.ui);
    draw();
    elementOf(row.ui).scrollIntoView({ block: "nearest" });
  },
};

export function onActiveRow(action) {
  if (activeUi) ROW_ACTIONS[action](rowOf(activeUi));
}

export function move(step) {
  activate((rows[rows.findIndex((row) => row.ui === activeUi) + step] ?? rowOf(activeUi))?.ui, true);
}

export function decideAndMove(state) {
  if (activeUi) decide(rowOf(activeUi), state);
  move(1);
}

export function point(ui) {
  if (rowOf(ui)) activate(ui, true);
}

export function acceptRest() {
  const rest = undecidedRows();
  if (!rest.length) return;
  const decisions = Object.fromEntries(rest.map((row) => [row.ui, decisionOf(row, true)]));
  draft.change({ decisions }, `Accepted ${count(rest.length, "heading")}`);
}

export function focusTypes() {
  $("type-list").querySelector("button")?.focus();
}

export function add() {
  searchMesh((descriptor) => {
    const { ui, name } = descriptor;
    if (descriptor.publication_type) {
      draft.change({ types: { [name]: true } }, `Added ${name}`);
      $("types").scrollIntoView({ block: "nearest" });
      return;
    }
    added[ui] = descriptor;
    const row = rowOf(ui) ?? { ui, name, major: false, qualifiers: [] };
    save(row, decisionOf(row, true), "Added");
    point(ui);
  });
}

function setThreshold(value) {
  threshold = value;
  draw();
}

export function nudgeThreshold(step) {
  $("threshold").value = threshold + step;
  setThreshold($("threshold").valueAsNumber);
}

const uiAt = (event) => event.target.closest(".heading")?.dataset.ui;

$("headings").addEventListener("click", (event) => {
  const [ui, action] = [uiAt(event), event.target.closest("[data-action]")?.dataset.action];
  if (ui) activate(ui);
  if (action) ROW_ACTIONS[action](rowOf(ui));
});
$("headings").addEventListener("focusin", (event) => uiAt(event) !== activeUi && activate(uiAt(event)));
// Not pointerover, which also fires when the list is redrawn or scrolled under a resting pointer.
$("headings").addEventListener("pointermove", (event) => uiAt(event) !== litUi && light(uiAt(event)));
$("headings").addEventListener("pointerleave", () => light(activeUi));
$("threshold").oninput = () => setThreshold($("threshold").valueAsNumber);
$("threshold-reset").onclick = () => setThreshold(modelThreshold);
$("accept-rest").onclick = acceptRest;
$("add").onclick = add;
