// The view of one record: its text, its headings, and the way to the next.

import { call } from "./api.js";
import { $, ask, count } from "./dom.js";
import { events, fetchDraft, forget, lastChange, settled, undo } from "./draft.js";
import { offerExport } from "./export.js";
import { arrivals, go, HOME, place } from "./navigation.js";
import { notify } from "./notices.js";
import * as panel from "./panel.js";
import { file, fileEvents, forgetQueue, neighbour, nextToDo, refreshQueue, showQueue } from "./queue.js";
import { say } from "./status.js";

// For so long after Finish has brought the next record, another press counts as a repeat of the first.
const REPEAT_MS = 1000;

let draft;
let repeatsUntil = 0;

function show({ detail }) {
  if (detail.file !== draft?.file) say("");
  draft = detail;
  const { title, source_id, journal, year, text_used } = draft.record;
  document.title = `${title || "Untitled"} · meshtag`;
  $("source").textContent = [source_id, journal, year, text_used && `Text: ${text_used}`].filter(Boolean).join(" · ");
  $("text").scrollTop = 0;
  panel.showItems(draft);
  showQueue(draft);
  draw();
}

function draw() {
  const last = lastChange(draft.file);
  const { finished } = draft.review;
  $("undo").disabled = !last;
  $("undo").title = last ? `Undo: ${last.label}` : "";
  $("finish").firstElementChild.textContent = finished ? "Reopen" : "Finish";
  $("finish").classList.toggle("primary", !finished);
  $("all-finished").hidden = !(finished && file && file.finished === file.records);
  $("delete-record").hidden = !file?.pasted;
}

/** Gives whether the file is still being indexed. */
export async function refreshRecord() {
  const mine = draft;
  const leave = async (message) => {
    if (place.id === mine.id && !mine.deleted && (await go(HOME, { replace: true }))) notify("page", message);
  };
  try {
    if ((await fetchDraft(mine.id)) === mine) await refreshQueue();
    else await leave("The server now has another reviews file, without the record that was open.");
  } catch (failure) {
    if (failure.status !== 404) throw failure;
    await leave("The record that was open has been deleted, in another tab or by someone else.");
  }
  return file && file.scored < file.records;
}

export async function step(direction) {
  const other = neighbour(direction);
  if (await go(other)) say("");
  else if (!(await other)) say(`This is the ${direction > 0 ? "last" : "first"} record in the list`);
}

function mayFinish() {
  const { decisions } = draft.review;
  if (decisions.some((decision) => decision.accepted)) return true;
  const own = draft.record.existing.filter(({ ui }) => !decisions.some((decision) => decision.ui === ui)).length;
  const result = own ? `only the ${count(own, "heading")} that it came with` : "no headings";
  return ask("No heading is accepted", `The record will be exported with ${result}.`, "Finish anyway");
}

export async function finish() {
  if (performance.now() < repeatsUntil) return say("Finish was pressed twice: the second press did nothing");
  const mine = draft;
  const was = mine.review.finished;
  const allowed = was || mayFinish();
  if (allowed !== true && !(await allowed)) return panel.focusItems();
  const title = mine.record.title ? `“${mine.record.title}”` : "a record";
  mine.change([{ field: "finished", was, value: !was }], `${was ? "Reopened" : "Finished"} ${title}`);
  panel.focusItems();
  try {
    if (!was && !(await go(nextToDo())) && place.list?.q) say("Every record that the search found is finished");
  } finally {
    repeatsUntil = performance.now() + REPEAT_MS;
  }
}

export async function undoLast() {
  const last = lastChange(draft.file);
  if (!last) return;
  const key = undo(last);
  if (last.draft === draft || (await go({ ...place, id: last.draft.id }))) panel.focusItems(key);
}

export const exportFile = () => offerExport(draft.file);

async function deleteRecord() {
  const mine = draft;
  if (!(await ask("Delete this record?", "Its text and your decisions on it cannot be brought back.", "Delete"))) return;
  const next = async () => {
    await settled();
    const other = (await neighbour(1)) ?? (await neighbour(-1)) ?? HOME;
    mine.deleted = true;
    await call("DELETE", `reviews/records/${mine.id}`);
    forget(mine);
    forgetQueue();
    say("Deleted a record");
    return other;
  };
  await go(next(), { replace: true });
}

arrivals.addEventListener("record", show);
arrivals.addEventListener("home", forgetQueue);
fileEvents.addEventListener("change", draw);
events.addEventListener("edit", () => (repeatsUntil = 0));
events.addEventListener("change", () => {
  if (!place?.id) return;
  panel.draw();
  draw();
});

$("previous").onclick = () => step(-1);
$("next").onclick = () => step(1);
$("undo").onclick = undoLast;
$("finish").onclick = finish;
$("export-file").onclick = $("export-finished").onclick = exportFile;
$("delete-record").onclick = deleteRecord;
$("text-toggle").onclick = ({ currentTarget: button }) => {
  const expand = button.getAttribute("aria-expanded") !== "true";
  button.setAttribute("aria-expanded", expand);
  button.textContent = expand ? "Back to the headings" : "Whole text";
};
