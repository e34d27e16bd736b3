// The list of a file's records, in the order of review.
//
// The order changes while a file is indexed. So the part in view is always fetched whole, and the server says
// which record comes before or after the open one.

import { call } from "./api.js";
import { $, count, h, icon, redraw } from "./dom.js";
import { events, knownDraft, outbox, settled } from "./draft.js";
import { addressOf, DEFAULT_LIST, go, place, setList } from "./navigation.js";
import { focusItems } from "./panel.js";

const PAGE = 100;
const MOST_IN_VIEW = 1000;
const MOST_KEPT = 200;
const STATUS_NAMES = { new: "Not begun", begun: "Begun", finished: "Finished" };
const FINISHED = { todo: false, finished: true, all: null };

/** The open record's file, with its counts; null until it is fetched. */
export let file = null;
/** Sends "change" when `file` alters. */
export const fileEvents = new EventTarget();

let fileId, listKey, offset, limit, total;
let items = [];
let kept = []; // Records that were changed here stay listed, whatever the filter.
let turn = 0;
let loading = null;

function query(more) {
  const { show, order, q } = place.list;
  return { query: { file: fileId, order, q, finished: FINISHED[show], include: kept, ...more } };
}

const list = (more) => call("GET", "reviews/records", query(more));
const placeOf = (item) => item && { id: item.id, list: place.list };

/** Where to begin a file. */
export async function firstOf({ id, records, finished }) {
  const show = finished < records ? "todo" : "all";
  const [first] = await call("GET", "reviews/records", { query: { file: id, finished: FINISHED[show], limit: 1 } });
  return first && { id: first.id, list: { ...DEFAULT_LIST, show } };
}

/** The place one step before (-1) or after (1) the open record. */
export async function neighbour(step) {
  return placeOf((await list({ [step > 0 ? "after" : "before"]: place.id, limit: 1 }))[0]);
}

/** The next record that is not finished, going round to those that were passed over. */
export async function nextToDo() {
  await settled();
  const { id } = place;
  const unfinished = async (more) => {
    const found = await list({ finished: false, include: [], limit: outbox.pending.length + 1, ...more });
    return found.find((item) => statusOf(item) !== "finished");
  };
  return placeOf((await unfinished({ after: id })) ?? (await unfinished({})));
}

async function fetchList(reveal) {
  const mine = ++turn;
  const isCurrent = () => mine === turn && place.id;
  if (reveal) {
    const position = await call("GET", "reviews/count", query({ before: place.id }));
    if (!isCurrent()) return;
    if (position < offset || position >= offset + limit + PAGE) [offset, limit] = [Math.max(0, position - PAGE / 2), PAGE];
    else if (position >= offset + limit) widen();
  }
  const answers = await Promise.all([
    call("GET", `reviews/files/${fileId}`),
    list({ offset, limit }),
    call("GET", "reviews/count", query()),
  ]);
  if (!isCurrent()) return;
  [file, items, total] = answers;
  draw();
  fileEvents.dispatchEvent(new Event("change"));
  if (reveal) scrollToCurrent();
}

function load({ reveal = false } = {}) {
  const mine = fetchList(reveal).finally(() => loading === mine && (loading = null));
  return (loading = mine);
}

function widen() {
  if (limit < MOST_IN_VIEW) limit += PAGE;
  else offset += PAGE;
}

const scrollToCurrent = () => $("queue-list").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });

function beginList() {
  const key = JSON.stringify([fileId, addressOf({ id: 1, list: place.list })]);
  if (key === listKey) return false;
  [listKey, offset, limit, kept] = [key, 0, PAGE, []];
  return true;
}

export function showQueue(draft) {
  setOpen(false);
  if (fileId !== draft.file) [fileId, file, items, total] = [draft.file, null, [], 0];
  for (const [name, value] of Object.entries(place.list)) $(`queue-${name}`).value = value;
  const listed = !beginList() && items.some(({ id }) => id === draft.id);
  draw();
  return listed ? scrollToCurrent() : load({ reveal: true });
}

export function forgetQueue() {
  turn += 1;
  fileId = listKey = null;
}

/** Fetch the list again if the file's counts have changed. */
export async function refreshQueue() {
  if (loading || !place.id) return;
  const now = await call("GET", `reviews/files/${fileId}`);
  if (!loading && place.id && JSON.stringify(now) !== JSON.stringify(file)) await load({ reveal: !file });
}

function statusOf({ id, status }) {
  const draft = knownDraft(id);
  return draft && (id === place.id || draft.changes.length) ? draft.status : status;
}

function entry(item, index) {
  const { id, title, certainty, source_id } = item;
  const sure = certainty === null ? "Not scored yet" : `${Math.round(100 * certainty)}% certain`;
  const [status, current] = [statusOf(item), id === place.id];
  const tabbable = current || (index === 0 && !items.some((other) => other.id === place.id));
  return h(
    "li",
    { "data-key": id },
    h(
      "a",
      { href: addressOf(placeOf(item)), tabindex: tabbable ? 0 : -1, "aria-current": current || null },
      h("span", { class: `status ${status}`, role: "img", "aria-label": STATUS_NAMES[status] }, icon("accept")),
      h("span", { class: "title" }, title || "A record with no text"),
      h("small", {}, [sure, place.list.q && source_id].filter(Boolean).join(" · ")),
    ),
  );
}

function draw() {
  const number = (value) => value.toLocaleString("en");
  redraw($("queue-list"), items.map(entry));
  $("file-name").textContent = file?.name ?? "";
  $("queue-count").textContent = file ? `${number(file.finished)} of ${number(file.records)} finished` : "Loading…";
  $("queue-progress").value = file ? file.finished / file.records : 0;
  $("queue-note").textContent = [
    file && place.list.q && `${count(total, "record")} found.`,
    file && file.scored < file.records && `Indexed ${number(file.scored)} of ${number(file.records)}: the order may change.`,
  ]
    .filter(Boolean)
    .join(" ");
  $("queue-earlier").hidden = !offset || !file;
  $("queue-more").hidden = offset + items.length >= total;
  $("queue-empty").hidden = items.length > 0 || !file;
  $("queue-empty").textContent = place.list.show === "all" ? "No records here." : "No records here. Try “All”.";
}

const setOpen = (open) => $("queue-toggle").setAttribute("aria-expanded", open);

export function findRecord() {
  setOpen(true);
  $("queue-q").focus();
  $("queue-q").select();
}

function changeList() {
  setList({ show: $("queue-show").value, order: $("queue-order").value, q: $("queue-q").value });
  if (!beginList()) return;
  $("queue-list").parentElement.scrollTop = 0;
  return load();
}

events.addEventListener("edit", ({ detail: { draft } }) => {
  if (draft.file === fileId) kept = [draft.id, ...kept.filter((id) => id !== draft.id)].slice(0, MOST_KEPT);
});

let savedStatuses;

events.addEventListener("change", () => {
  if (!place?.id) return;
  for (const item of items) item.status = statusOf(item);
  draw();
  const statuses = String(kept.map((id) => knownDraft(id)?.status));
  if (outbox.pending.length || statuses === savedStatuses) return;
  savedStatuses = statuses;
  Promise.resolve(loading)
    .then(() => place.id && load())
    .catch(() => {}); // The next poll reports what is wrong.
});

$("queue-list").addEventListener("keydown", (event) => {
  const sibling = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
  if (!sibling) return;
  event.preventDefault();
  event.target.parentElement[sibling]?.firstElementChild.focus();
});
$("queue-q").onkeydown = (event) => {
  if (event.key === "ArrowDown") $("queue-list").querySelector("a")?.focus();
  else if (event.key === "Enter") go(list({ limit: 1 }).then(([first]) => placeOf(first)));
  else if (event.key === "Escape") {
    setOpen(false);
    focusItems();
  } else return;
  event.preventDefault();
};
$("queue-list").addEventListener("click", () => setOpen(false));
$("queue-show").onchange = $("queue-order").onchange = $("queue-q").oninput = changeList;
$("queue-more").onclick = () => {
  widen();
  return load();
};
$("queue-earlier").onclick = () => {
  [offset, limit] = [Math.max(0, offset - PAGE), Math.min(limit + PAGE, MOST_IN_VIEW)];
  return load();
};
$("queue-toggle").onclick = () => setOpen($("queue-toggle").getAttribute("aria-expanded") !== "true");
$("queue-backdrop").onclick = () => setOpen(false);
