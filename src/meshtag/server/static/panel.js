// The open record's headings, concepts and publication types, and the one owner of the focus among them.
//
// One item is active: it is marked, and it alone is in the tab order. A key decides only the item that has
// the focus.

import * as decisions from "./decisions.js";
import { $, h, redraw } from "./dom.js";
import { drawPassage, revealEvidence } from "./passage.js";
import { itemsOf, model, spaceOf, suggestedLabels } from "./review.js";
import { drawRow, drawType } from "./rows.js";
import { searchMesh } from "./search.js";
import { say } from "./status.js";

const WARNINGS = {
  "not-english": "This text does not seem to be in English, the only language that the model reads.",
  "out-of-scope": "This text does not seem to be about biomedicine or health, so the suggestions are doubtful.",
  "too-short": "This text is too short for reliable suggestions.",
};

let draft, activeKey, litKey, expanded, chosenThreshold;
let items = [];

const threshold = () => chosenThreshold ?? model.threshold;
const itemOf = (key) => items.find((item) => item.key === key);
const elementOf = (key) => [...$("items").querySelectorAll("[data-item]")].find(({ dataset }) => dataset.key === key);
const keyAt = (element) => element?.closest?.("[data-item]")?.dataset.key;
const labels = () => items.filter((item) => item.ui);
const undecidedLabels = () => labels().filter((item) => item.state === "undecided");

export function showItems(newDraft) {
  [draft, expanded, litKey] = [newDraft, new Set(), null];
  items = itemsOf(draft.record, draft.review, threshold());
  $("items").scrollTop = 0;
  focusItems((undecidedLabels()[0] ?? items[0])?.key);
}

/** Give the focus to an item: by default, or if that one is not in view, to the active one. */
export function focusItems(key) {
  if (itemOf(key)) activeKey = key;
  draw();
  (elementOf(activeKey) ?? $("add")).focus({ preventScroll: true });
  elementOf(activeKey)?.scrollIntoView({ block: "nearest" });
}

function section(space, index) {
  const rows = labels()
    .filter((item) => spaceOf(item.ui) === space)
    .map((item) => drawRow(item, item.key === activeKey, expanded.has(item.key)));
  return h(
    "div",
    { "data-key": space.key, hidden: !rows.length },
    index > 0 && h("h3", {}, space.title),
    h("ul", { id: space.key, "aria-label": space.title }, rows),
  );
}

function emptyNote({ record }) {
  if (labels().length) return "";
  const isReadable = record.suggestions.warnings.every((name) => name === "too-short");
  const canLower = isReadable && suggestedLabels(record).length;
  return canLower
    ? "No heading reaches the threshold. Lower it, or add a heading."
    : "The model has no heading to offer for this text. You can add headings yourself.";
}

export function draw() {
  const { record, review } = draft;
  const position = items.findIndex((item) => item.key === activeKey);
  const hadFocus = keyAt(document.activeElement);
  items = itemsOf(record, review, threshold());
  if (!itemOf(activeKey)) activeKey = items[Math.max(0, Math.min(position, items.length - 1))]?.key;

  const types = items.filter((item) => !item.ui).map((item) => drawType(item, item.key === activeKey));
  const warnings = record.suggestions.warnings.map((name) => h("p", {}, WARNINGS[name] ?? name));
  redraw($("labels"), model.spaces.map(section));
  redraw($("type-list"), types);
  redraw($("warnings"), warnings);
  $("types").hidden = !types.length;
  $("no-headings").textContent = emptyNote(draft);
  $("unknown-headings").textContent = record.unknown_headings.length
    ? `Also in the record, and kept as they are because this MeSH lacks them: ${record.unknown_headings.join("; ")}.`
    : "";

  const accepted = labels().filter((item) => item.state === "accepted").length;
  $("tally").textContent = `${accepted}\u00a0accepted · ${undecidedLabels().length}\u00a0undecided`;
  $("accept-rest").disabled = !undecidedLabels().length;
  $("threshold").value = threshold();
  $("threshold-value").value = threshold().toFixed(2);
  $("threshold-reset").disabled = threshold() === model.threshold;

  if (hadFocus && keyAt(document.activeElement) !== activeKey) elementOf(activeKey)?.focus({ preventScroll: true });
  light(activeKey);
}

function light(key) {
  drawPassage(draft.record, labels(), itemOf(key));
  if (key !== litKey) revealEvidence();
  litKey = key;
}

const toggle = (state) => (item) => decisions.decide(draft, item, item.state === state ? "undecided" : state);

const andMove = (state) => (item) => {
  decisions.decide(draft, item, state);
  // Not from the last heading to the types, which a run of presses would then decide unseen.
  const next = items[items.indexOf(itemOf(item.key)) + 1];
  if (next && Boolean(next.ui) === Boolean(item.ui)) focusItems(next.key);
};

const ACTIONS = {
  accept: toggle("accepted"),
  reject: toggle("rejected"),
  acceptAndMove: andMove("accepted"),
  rejectAndMove: andMove("rejected"),
  clear: (item) => decisions.decide(draft, item, "undecided"),
  star: (item) => decisions.star(draft, item),
  qualify: (item) => decisions.qualify(draft, item, () => $("record").contains(document.activeElement) || focusItems()),
  expand({ key }) {
    if (!expanded.delete(key)) expanded.add(key);
    draw();
    elementOf(key).scrollIntoView({ block: "nearest" });
  },
};

/** If no item has the focus, the key only brings it back. */
export function onFocusedItem(action) {
  const item = itemOf(keyAt(document.activeElement));
  if (item) return ACTIONS[action](item);
  focusItems();
  if (activeKey) say(`Now on ${itemOf(activeKey).name}: nothing was decided`);
}

export function move(step) {
  focusItems(items[items.indexOf(itemOf(activeKey)) + step]?.key);
}

export function focusTypes() {
  const first = items.find((item) => !item.ui);
  if (first) return focusItems(first.key);
  $("add").focus(); // so that the next key does not decide a heading
  say("This record has no publication type yet: “Add” finds them too");
}

export function acceptRest() {
  decisions.acceptAll(draft, undecidedLabels());
  focusItems();
}

export function add() {
  searchMesh((descriptor) => focusItems(decisions.add(draft, descriptor, items)));
}

function setThreshold(value) {
  chosenThreshold = value;
  draw();
}

export function nudgeThreshold(step) {
  $("threshold").value = threshold() + step;
  setThreshold($("threshold").valueAsNumber);
}

$("items").addEventListener("click", (event) => {
  const [key, action] = [keyAt(event.target), event.target.closest("[data-action]")?.dataset.action];
  if (!key) return;
  if (keyAt(document.activeElement) !== key) focusItems(key); // Safari does not focus a clicked button.
  if (action) ACTIONS[action](itemOf(key));
});
$("items").addEventListener("focusin", ({ target }) => {
  if (!keyAt(target) || keyAt(target) === activeKey) return;
  activeKey = keyAt(target);
  draw();
});
$("type-list").addEventListener("keydown", (event) => {
  if (!event.target.matches("[data-item]") || ![" ", "Enter"].includes(event.key)) return;
  event.preventDefault();
  if (!event.repeat) onFocusedItem("accept");
});
// Not pointerover, which also fires when the list is scrolled under a resting pointer.
$("labels").addEventListener("pointermove", ({ target }) => keyAt(target) !== litKey && light(keyAt(target)));
$("labels").addEventListener("pointerleave", () => light(activeKey));
$("threshold").oninput = () => setThreshold($("threshold").valueAsNumber);
$("threshold-reset").onclick = () => {
  chosenThreshold = null;
  focusItems();
};
$("accept-rest").onclick = acceptRest;
$("add").onclick = add;
