// Sending files to the server, one after another, and the options that settle how one is read.

import { call } from "./api.js";
import { $, count, sentence } from "./dom.js";
import { go, HOME, place } from "./navigation.js";
import { dismiss, notify } from "./notices.js";

const form = $("reading-options");

/** Sends "added" when the files of one drop have been sent. */
export const uploads = new EventTarget();

/** `awaited` is the id of a file that was dropped alone, to be opened once it is indexed.
 * `untouched` says that the user has done nothing since dropping it. */
export const progress = { sending: false, awaited: null, untouched: false };

let refused = null; // The file that the form's options are for. With none, they are for the next drop.
const topics = []; // of the notices about the last drop, which the next one takes away
let queue = Promise.resolve();

const FIELDS = /--(?:input-)?(format|encoding|\w+-column)\b/g;
const FETCHING = /fetch their records with [\w ]*--pmid/;

/** A reader's message names options of the command. Some are fields here; a clause about any other is dropped. */
export function forThePage(message) {
  const fieldName = (_, name) => `“${name[0].toUpperCase()}${name.slice(1).replace("-", " ")}”`;
  const reworded = message.replace(FIELDS, fieldName).replace(FETCHING, "export their records from PubMed");
  const [first, ...rest] = reworded.split("; ");
  return [first, ...rest.filter((clause) => !/ --[a-z]/.test(clause))].join("; ");
}

/** With no `fraction` the bar shows that work goes on; with no `text` it is hidden. */
export function showProgress(text, fraction) {
  const [label, bar] = $("upload").firstElementChild.children;
  $("upload").hidden = !text;
  label.textContent = text;
  if (fraction === undefined) bar.removeAttribute("value");
  else bar.value = fraction;
}

function offerOptions(file, options = {}) {
  refused = file;
  form.reset();
  for (const [name, value] of Object.entries(options)) form.elements[name].value = value;
  $("reading").open = Boolean(file);
  $("read-again").hidden = !file;
  $("reading-for").textContent = `These apply only to ${file?.name ?? "the next files that you choose"}.`;
}

async function upload(file, options) {
  const topic = `file ${file.name}`;
  topics.push(topic);
  const onprogress = (sent) =>
    sent < 1 ? showProgress(`Sending ${file.name}…`, sent) : showProgress(`Reading ${file.name}…`);
  showProgress(`Sending ${file.name}…`, 0);
  try {
    const added = await call("POST", "reviews/files", { query: { name: file.name, ...options }, file, onprogress });
    const unread = `${count(added.skipped, "record")} could not be read.`;
    const messages = [added.skipped && `${unread} ${sentence(forThePage(added.problems[0]))}`];
    messages.push(...added.warnings.map((warning) => sentence(forThePage(warning))));
    if (messages.some(Boolean)) notify(topic, messages.filter(Boolean).join(" "));
    else if (added.name !== file.name) {
      notify(topic, `${file.name} has the same records as ${added.name}, so they share one review.`, { good: true });
    }
    return added.id;
  } catch (failure) {
    const cause = failure.status ? forThePage(failure.message) : "the server does not answer, or this is a folder";
    notify(topic, sentence(cause.startsWith(file.name) ? cause : `${file.name}: ${cause}`));
    if (failure.status === 400) offerOptions(file, options);
    return null;
  }
}

function uploadAll(files) {
  const typed = Object.fromEntries(new FormData(form));
  const target = refused;
  const optionsFor = (file) => (!target || file.name === target.name ? typed : {});
  offerOptions(null);
  topics.splice(0).forEach(dismiss);
  Object.assign(progress, { awaited: null, untouched: true });
  queue = queue.then(async () => {
    progress.sending = true;
    const ids = [];
    for (const file of files) ids.push(await upload(file, optionsFor(file)));
    Object.assign(progress, { sending: false, awaited: ids.length === 1 ? ids[0] : null });
    uploads.dispatchEvent(new Event("added"));
  });
}

for (const type of ["pointerdown", "keydown", "input"]) {
  addEventListener(type, ({ target }) => target === $("files") || (progress.untouched = false), true);
}

$("files").onchange = ({ target }) => {
  const files = [...target.files];
  target.value = "";
  if (files.length) uploadAll(files);
};

form.onsubmit = (event) => {
  event.preventDefault();
  if (refused) uploadAll([refused]);
};

// A file may be dropped anywhere; the browser would otherwise leave the page to show it.
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    $("drop").classList.toggle("over", type === "dragover");
    if (type !== "drop") return;
    if (place?.id) go(HOME);
    uploadAll([...event.dataTransfer.files]);
  });
}
