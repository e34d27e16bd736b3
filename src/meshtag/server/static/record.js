// The view of one record: its text, its headings, and the way to the next.

import { $, notify } from "./dom.js";
import { draftOf, events, lastChange, undo } from "./draft.js";
import { offerExport } from "./export.js";
import * as panel from "./panel.js";
import { addressOf, neighbour, nextToDo, showQueue } from "./queue.js";

let draft;

export function showRecord(record) {
  draft = draftOf(record);
  document.title = `${record.title || "Untitled"} · meshtag`;
  $("source").textContent = [record.source_id, record.journal, record.year].filter(Boolean).join(" · ");
  $("text").scrollTop = 0;
  panel.showHeadings(record, draft);
  drawActions();
  return showQueue(draft);
}

function drawActions() {
  const last = lastChange(draft.file);
  $("undo").disabled = !last;
  $("last-action").textContent = last?.label ?? "";
  $("finish").firstElementChild.textContent = draft.review.finished ? "Reopen" : "Finish";
  $("finish").classList.toggle("primary", !draft.review.finished);
}

export async function step(direction) {
  const other = await neighbour(direction);
  if (other) location.hash = addressOf(other.id);
  else $("last-action").textContent = `This is the ${direction > 0 ? "last" : "first"} record in the list`;
}

export async function finish() {
  const { finished } = draft.review;
  draft.change({ finished: !finished }, finished ? "Reopened the record" : "Finished a record");
  if (finished) return;
  const next = await nextToDo();
  if (next) location.hash = addressOf(next.id);
  else notify("page", "Every record here is finished.", { good: true, action: ["Export them", exportFile] });
}

export function undoLast() {
  const last = lastChange(draft.file);
  if (!last) return;
  undo(last);
  if (last.draft !== draft) location.hash = addressOf(last.draft.id);
  else panel.point(Object.keys(last.change.decisions)[0]);
  $("last-action").textContent = `Undone: ${last.label}`;
}

export const exportFile = () => offerExport(draft.file);

events.addEventListener("change", ({ detail }) => {
  if (detail === draft) panel.draw();
  drawActions();
});

$("previous").onclick = () => step(-1);
$("next").onclick = () => step(1);
$("undo").onclick = undoLast;
$("finish").onclick = finish;
$("export-file").onclick = exportFile;
$("text-toggle").onclick = ({ currentTarget: button }) => {
  const expand = button.getAttribute("aria-expanded") !== "true";
  button.setAttribute("aria-expanded", expand);
  button.textContent = expand ? "Back to the headings" : "Whole text";
};
