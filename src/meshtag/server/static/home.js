// The first view: paste a text, bring a file, or go back to an earlier one.

import { call } from "./api.js";
import { $, count, dismiss, h, icon, notify, options, redraw, sentence } from "./dom.js";
import { allSaved } from "./draft.js";
import { offerExport } from "./export.js";
import { addressOf, firstOf } from "./queue.js";

const POLL_MS = 600;

let poll, awaited, refused;
const explained = new Set(); // files whose list of problems is open

export async function showHome() {
  document.title = "meshtag";
  await allSaved();
  await refresh();
}

async function refresh() {
  const { files, input_formats } = await call("GET", "reviews/files");
  const { format } = $("reading-options").elements;
  if (!format.length) format.append(...options({ "": "By content", ...input_formats }));
  $("library").hidden = !files.length;
  redraw($("file-list"), files.map(entry));
  clearTimeout(poll);
  if ($("home").hidden) awaited = null;
  else if (files.some((file) => file.scored < file.records)) poll = setTimeout(refresh, POLL_MS);

  const file = files.find(({ id }) => id === awaited);
  if (file && file.scored < file.records) showProgress(`${file.name}: ${indexing(file)}`, file.scored / file.records);
  else {
    if (file || awaited === null) showProgress(null);
    awaited = undefined;
    if (file) await open(file);
  }
}

const indexing = (file) => `indexed ${file.scored.toLocaleString("en")} of ${count(file.records, "record")}`;

async function open(file) {
  location.hash = addressOf((await firstOf(file.id)).id);
}

async function remove(file) {
  const reviewed = file.begun + file.finished;
  const loss = reviewed ? `, and your decisions on ${count(reviewed, "record")}` : "";
  if (!confirm(`Delete ${file.name} from the reviews${loss}? This cannot be undone.`)) return;
  await call("DELETE", `reviews/files/${file.id}`);
  if (awaited === file.id) awaited = null;
  await refresh();
}

function problems({ id, skipped, problems }) {
  const ontoggle = ({ target }) => (target.open ? explained.add(id) : explained.delete(id));
  return h(
    "details",
    { open: explained.has(id), ontoggle },
    h("summary", { "data-key": `${id} problems` }, `${count(skipped, "record")} could not be read`),
    h(
      "ul",
      {},
      problems.map((problem) => h("li", {}, problem)),
    ),
  );
}

function entry(file) {
  const { id, name, records, scored, finished, begun } = file;
  const added = new Date(file.added).toLocaleDateString("en", { dateStyle: "medium" });
  const state =
    scored < records ? indexing(file) : `${finished.toLocaleString("en")} of ${count(records, "record")} finished`;
  const button = (verb, action, attributes, ...content) =>
    h(
      "button",
      { "aria-label": `${verb} ${name}`, "data-key": `${id} ${verb}`, onclick: action, ...attributes },
      ...content,
    );
  return h(
    "li",
    {},
    h("div", { class: "about" }, h("strong", {}, name), h("small", {}, `${added} · ${state}`)),
    h("progress", { "aria-label": state, value: (scored < records ? scored : finished) / records }),
    h(
      "div",
      { class: "line" },
      button("Review", () => open(file), {}, "Review"),
      button(
        "Export",
        () => offerExport(id),
        { class: "icon quiet", title: "Export", disabled: !(finished + begun) },
        icon("export"),
      ),
      button("Delete", () => remove(file), { class: "icon quiet", title: "Delete" }, icon("delete")),
    ),
    file.skipped > 0 && problems(file),
  );
}

/** With no `fraction` the bar shows that work goes on; with no `text` it is hidden. */
function showProgress(text, fraction) {
  const [label, bar] = $("upload").firstElementChild.children;
  $("upload").hidden = !text;
  label.textContent = text;
  if (fraction === undefined) bar.removeAttribute("value");
  else bar.value = fraction;
}

/** A reader's message names options of the command, which are fields here. */
const inFields = (message) =>
  message.replace(/--(?:input-)?(format|encoding|\w+-column)\b/g, (_, name) => fieldName(name));
const fieldName = (name) => `“${name[0].toUpperCase()}${name.slice(1).replace("-", " ")}”`;

async function upload(file) {
  const query = { name: file.name, ...Object.fromEntries(new FormData($("reading-options"))) };
  const onprogress = (sent) =>
    sent < 1 ? showProgress(`Sending ${file.name}…`, sent) : showProgress(`Reading ${file.name}…`);
  showProgress(`Sending ${file.name}…`, 0);
  dismiss(`file ${file.name}`);
  try {
    const added = await call("POST", "reviews/files", { query, file, onprogress });
    if (added.skipped) {
      notify(
        `file ${file.name}`,
        `${count(added.skipped, "record")} could not be read. ${sentence(added.problems[0])}`,
      );
    }
    return added.id;
  } catch (failure) {
    const cause = failure.status
      ? inFields(failure.message)
      : "the server does not answer, or this is a folder and not a file";
    notify(`file ${file.name}`, sentence(cause.startsWith(file.name) ? cause : `${file.name}: ${cause}`));
    if (failure.status === 400) [refused, $("reading").open] = [file, true];
    return null;
  }
}

/** A single file is opened as soon as it is indexed. */
async function uploadAll(files) {
  [refused, awaited] = [null, undefined];
  const ids = [];
  for (const file of files) ids.push(await upload(file));
  $("read-again").hidden = !refused;
  if (!refused) $("reading-options").reset();
  awaited = ids.length === 1 ? ids[0] : null;
  await refresh();
}

$("files").onchange = ({ target }) => {
  const files = [...target.files];
  target.value = "";
  uploadAll(files);
};

$("reading-options").onsubmit = (event) => {
  event.preventDefault();
  if (refused) uploadAll([refused]);
};

$("paste").onsubmit = async (event) => {
  event.preventDefault();
  dismiss("page");
  const record = await call("POST", "reviews/records", { json: Object.fromEntries(new FormData($("paste"))) });
  $("paste").reset();
  location.hash = addressOf(record.id);
};

$("export-all").onclick = () => offerExport(null);

// A file may be dropped anywhere; the browser would otherwise leave the page to show it.
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    $("drop").classList.toggle("over", type === "dragover");
    if (type !== "drop") return;
    location.hash = "#/";
    uploadAll([...event.dataTransfer.files]);
  });
}
