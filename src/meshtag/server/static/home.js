// The first view: paste a text, bring a file, or go back to an earlier one.

import { call } from "./api.js";
import { $, ask, count, h, icon, options, redraw, sentence } from "./dom.js";
import { settled } from "./draft.js";
import { offerExport } from "./export.js";
import { arrivals, DEFAULT_LIST, go, place } from "./navigation.js";
import { dismiss, notify } from "./notices.js";
import { firstOf } from "./queue.js";
import { forThePage, progress, showProgress } from "./upload.js";

let turn = 0;

/** Gives whether any file is still being indexed. */
export async function refreshHome() {
  const mine = ++turn;
  await settled();
  const { awaited } = progress;
  const { files, input_formats } = await call("GET", "reviews/files");
  if (mine === turn && !place.id) {
    const { format } = $("reading-options").elements;
    if (!format.length) format.append(...options({ "": "By content", ...input_formats }));
    $("library").hidden = !files.length;
    redraw($("file-list"), files.map(entry));
    if (!progress.sending && awaited === progress.awaited) await follow(files.find(({ id }) => id === awaited));
  }
  return files.some((file) => file.scored < file.records);
}

const indexing = (file) => `indexed ${file.scored.toLocaleString("en")} of ${count(file.records, "record")}`;

/** A file opens by itself only for a user who is just waiting, since keys in a record are decisions. */
async function follow(file) {
  if (file && file.scored < file.records) {
    return showProgress(`${file.name}: ${indexing(file)}`, file.scored / file.records);
  }
  showProgress(null);
  progress.awaited = null;
  if (!file) return;
  const isWaiting = () => progress.untouched && !$("paste").contains(document.activeElement);
  const first = await firstOf(file);
  if (first && isWaiting() && (await go(first, { unless: () => !isWaiting() }))) return;
  if (!place.id) notify("ready", `${file.name} is ready.`, { good: true, action: ["Open it", () => open(file)] });
}

const open = (file) => go(firstOf(file));

async function remove(file) {
  const reviewed = file.begun + file.finished;
  const loss = reviewed ? `Your decisions on ${count(reviewed, "record")} go with it. ` : "";
  if (!(await ask(`Delete ${file.name} from the reviews?`, `${loss}This cannot be undone.`, "Delete"))) return;
  await call("DELETE", `reviews/files/${file.id}`).catch((failure) => {
    if (failure.status !== 404) throw failure;
  });
  dismiss("ready");
  await refreshHome();
}

function problems({ skipped, problems }) {
  const listed = problems.map((problem) => h("li", {}, forThePage(problem)));
  const more = skipped - problems.length;
  return h(
    "details",
    {},
    h("summary", {}, `${count(skipped, "record")} could not be read`),
    h("ul", {}, listed),
    more > 0 && h("p", {}, `These are the first ${problems.length}; ${more.toLocaleString("en")} more are not listed.`),
  );
}

function entry(file) {
  const { id, name, records, scored, finished, begun } = file;
  const added = new Date(file.added).toLocaleDateString("en", { dateStyle: "medium" });
  const state =
    scored < records ? indexing(file) : `${finished.toLocaleString("en")} of ${count(records, "record")} finished`;
  const button = (verb, action, attributes, ...content) =>
    h("button", { "aria-label": `${verb} ${name}`, onclick: action, ...attributes }, ...content);
  return h(
    "li",
    { "data-key": id },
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
    file.warnings.map((warning) => h("p", { class: "hint" }, sentence(forThePage(warning)))),
  );
}

$("paste").onsubmit = async (event) => {
  event.preventDefault();
  const button = $("paste").querySelector("button");
  if (button.disabled) return;
  const pasted = () => Object.fromEntries(new FormData($("paste")));
  const text = pasted();
  const isTyping = () => JSON.stringify(pasted()) !== JSON.stringify(text);
  button.disabled = true;
  try {
    const { id } = await call("POST", "reviews/records", { json: text });
    const record = { id, list: DEFAULT_LIST };
    if (await go(record, { unless: isTyping })) $("paste").reset();
    else notify("ready", "The suggestions are ready.", { good: true, action: ["Open them", () => go(record)] });
  } finally {
    button.disabled = false;
  }
};

$("export-all").onclick = () => offerExport(null);
arrivals.addEventListener("home", () => (document.title = "meshtag"));
arrivals.addEventListener("record", () => {
  dismiss("ready");
  progress.awaited = null;
});
