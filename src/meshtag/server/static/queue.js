// The list of a file's records, in the order of review.

import { call } from "./api.js";
import { $, h, icon, redraw } from "./dom.js";
import { allSaved, events } from "./draft.js";

const PAGE = 100;
const STATUS_NAMES = { new: "Not begun", begun: "Begun", finished: "Finished" };

let file, currentId, currentStatus, exhausted, loading;
let items = [];
let generation = 0;

export const addressOf = (id) => `#/records/${id}`;

async function page(fileId, finished, offset, limit = PAGE) {
  const query = { file: fileId, order: $("queue-order").value, finished, offset, limit };
  return call("GET", "reviews/records", { query });
}

/** The record to begin a file with. */
export async function firstOf(fileId) {
  return (await page(fileId, false, 0, 1))[0] ?? (await page(fileId, null, 0, 1))[0];
}

async function loadMore() {
  const mine = generation;
  await allSaved();
  // Records that were finished since they were listed stay in view here, but have left the server's list.
  const show = $("queue-show").value;
  const offset = items.filter((item) => !show || String(item.status === "finished") === show).length;
  const more = await page(file.id, show, offset);
  if (mine !== generation) return;
  items.push(...more.filter(({ id }) => !items.some((item) => item.id === id)));
  exhausted = more.length < PAGE;
  draw();
}

function reload(fileId) {
  loading = loadFile(fileId);
  return loading;
}

async function loadFile(fileId) {
  const mine = ++generation;
  await allSaved();
  const { files } = await call("GET", "reviews/files");
  if (mine !== generation) return;
  [file, items] = [files.find(({ id }) => id === fileId), []];
  $("file-name").textContent = file.name;
  await loadMore();
}

export async function showQueue(draft) {
  [currentId, currentStatus] = [draft.id, draft.status];
  closeQueue();
  if (file?.id !== draft.file) await reload(draft.file);
  draw();
  $("queue-list").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
}

export function forgetQueue() {
  generation += 1;
  [file, items] = [null, []];
}

const position = () => items.findIndex(({ id }) => id === currentId);

/** The record `step` places from the current one. */
export async function neighbour(step) {
  await loading;
  const index = position() + step;
  if (index >= items.length && !exhausted) await loadMore();
  return items[index];
}

/** The next record that is not finished, going round to those that were passed over. */
export async function nextToDo() {
  await loading;
  const listed = () => items.slice(position() + 1).find((item) => item.status !== "finished");
  if (listed()) return listed();
  const fileId = file.id;
  await (exhausted ? allSaved() : loadMore());
  return listed() ?? (await page(fileId, false, 0, 1))[0];
}

function entry({ id, title, certainty, status }) {
  const sure = certainty === null ? "Not scored yet" : `${Math.round(100 * certainty)}% certain`;
  return h(
    "li",
    {},
    h(
      "a",
      {
        href: addressOf(id),
        "data-key": id,
        tabindex: id === currentId ? 0 : -1,
        "aria-current": id === currentId || null,
      },
      h("span", { class: `status ${status}`, role: "img", "aria-label": STATUS_NAMES[status] }, icon("accept")),
      h("span", { class: "title" }, title || "A record with no text"),
      h("small", {}, sure),
    ),
  );
}

function draw() {
  if (!file) return;
  redraw($("queue-list"), items.map(entry));
  if (items.length && position() < 0) $("queue-list").querySelector("a").tabIndex = 0;
  $("queue-count").textContent =
    `${file.finished.toLocaleString("en")} of ${file.records.toLocaleString("en")} finished`;
  $("queue-progress").value = file.finished / file.records;
  $("queue-more").hidden = exhausted;
  $("queue-empty").hidden = items.length > 0;
}

function closeQueue() {
  $("queue-toggle").setAttribute("aria-expanded", false);
}

events.addEventListener("change", ({ detail: draft }) => {
  if (draft.file !== file?.id) return;
  const item = items.find(({ id }) => id === draft.id);
  const before = draft.id === currentId ? currentStatus : item?.status;
  if (draft.id === currentId) currentStatus = draft.status;
  if (item) item.status = draft.status;
  if (before === undefined) reload(file.id);
  else if (before !== draft.status) {
    file.finished += (draft.status === "finished") - (before === "finished");
    draw();
  }
});

$("queue-list").addEventListener("keydown", (event) => {
  const sibling = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
  if (!sibling) return;
  event.preventDefault();
  event.target.parentElement[sibling]?.firstElementChild.focus();
});
$("queue-list").addEventListener("click", closeQueue);
$("queue-show").onchange = $("queue-order").onchange = () => reload(file.id);
$("queue-more").onclick = loadMore;
$("queue-toggle").onclick = ({ currentTarget: button }) =>
  button.setAttribute("aria-expanded", button.getAttribute("aria-expanded") !== "true");
$("record").addEventListener("pointerdown", (event) => $("queue").contains(event.target) || closeQueue());
