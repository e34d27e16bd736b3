// The page that drafts a search: its calls to the server, and what each control does.

import { call, takeTokenFromAddress } from "../api.js";
import { $, count, h, redraw } from "../dom.js";
import { dismiss, notify, report } from "../notices.js";
import { blank, concepts, lacking, remember, state, ticked, withSeeds } from "./state.js";
import { capital, checkReport, conceptCard, GRID_COLUMNS, gridRows, lineRows, seedItem } from "./views.js";

const post = (route, json) => call("POST", `search/${route}`, { json, slow: true });
const chosen = () => ({ concepts: concepts().map(ticked), syntax: $("syntax").value });

let queue = Promise.resolve();
let strategy = Promise.resolve(null); // The newest reply of /lines.

/** One at a time, so that each task starts from what the last one left. */
function inTurn(doing, task) {
  queue = queue.then(async () => {
    $("busy").textContent = doing;
    dismiss("page");
    await task().catch(report);
    $("busy").textContent = "";
  });
}

/** Draft anew with these changes, which are kept only if that succeeds. */
async function redraft(changes = {}) {
  const { seeds, added } = { ...state, ...changes };
  const reply = seeds.length ? await post("draft", { seeds, added: added.map(({ term }) => term) }) : null;
  Object.assign(state, changes, { reply });
  $("checked").replaceChildren();
  $("grid").replaceChildren(...(reply ? gridRows(reply.grid) : []));
  $("grid-note").textContent = seeds.length > GRID_COLUMNS ? `The first ${GRID_COLUMNS} seeds are shown here.` : "";
  draw();
}

function edit(kind, key, value) {
  state[kind][key] = value;
  draw();
}

function draw() {
  remember();
  document.body.classList.toggle("has-draft", Boolean(state.reply));
  const all = state.reply ? concepts() : [];
  const lacks = lacking(all);
  const remove = (seed) => () => inTurn("Drafting…", () => redraft({ seeds: state.seeds.filter((other) => other !== seed) }));
  redraw($("seeds"), state.seeds.map((seed, number) => seedItem(seed, number, lacks?.[number], remove(seed))));
  redraw($("concepts"), all.map((concept) => conceptCard(concept, edit)));
  const found = lacks?.filter((names) => !names.length).length ?? 0;
  $("coverage").textContent = state.reply ? `Finds ${found} of ${count(state.seeds.length, "seed")}` : "";
  $("coverage").className = found === state.seeds.length ? "found" : "missed";
  if (!state.reply) return;
  redraw($("warnings"), state.reply.draft.warnings.map((text) => h("li", {}, `In the first draft: ${text}.`)));
  const hosts = all.filter((concept) => concept.required).map(({ name }) => h("option", { value: name, "data-key": name }, name));
  redraw($("add").elements.into, [h("option", { value: "" }, "A new concept"), ...hosts]);
  drawStrategy();
}

async function drawStrategy() {
  const asked = (strategy = post("lines", chosen()).catch(report));
  const reply = await asked;
  if (asked !== strategy) return;
  $("copy").disabled = !reply?.query;
  $("copy").textContent = "Copy";
  if (!reply?.query) return $("lines").replaceChildren(h("caption", { class: "empty" }, "Tick a concept and one of its terms."));
  const whole = [{ label: "", text: reply.query, found: reply.lines.at(-1).found }];
  $("lines").replaceChildren(...lineRows($("shape").value === "lines" ? reply.lines : whole));
}

function addFiles(files) {
  for (const file of files) {
    inTurn(`Reading ${file.name}…`, async () => {
      const topic = `file ${file.name}`;
      try {
        const { seeds, problems } = await call("POST", "search/seeds", { query: { name: file.name }, file });
        if (problems.length) notify(topic, problems.map(capital).join(" "));
        await redraft({ seeds: withSeeds(seeds) });
      } catch (failure) {
        notify(topic, failure.message.startsWith(file.name) ? failure.message : `${file.name}: ${failure.message}`);
      }
    });
  }
}

async function copy() {
  const { lines, query } = await strategy;
  const text = $("shape").value === "lines" ? lines.map(({ label, text }) => `${label} ${text}\n`).join("") : query;
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // A page that is not served by HTTPS or from this machine has no clipboard object.
    const area = document.body.appendChild(h("textarea", { class: "unseen" }, text));
    area.select();
    document.execCommand("copy");
    area.remove();
    $("copy").focus();
  }
  $("copy").textContent = "Copied";
}

async function save(format) {
  const content = await post("export", { ...chosen(), seeds: state.seeds, misfits: state.reply.draft.misfits, format });
  const bytes = Uint8Array.from(atob(content), (character) => character.charCodeAt(0));
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  h("a", { href, download: `search.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

$("files").onchange = ({ target }) => {
  addFiles([...target.files]);
  target.value = "";
};
document.ondragover = (event) => {
  if (event.dataTransfer.types.includes("Files")) event.preventDefault();
};
document.ondrop = (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  addFiles([...event.dataTransfer.files]);
};
$("add").onsubmit = (event) => {
  event.preventDefault();
  const { term, into } = event.target.elements;
  const addition = { term: term.value, into: into.value };
  inTurn("Adding…", async () => {
    await redraft({ added: [...state.added, addition] });
    term.value = "";
  });
};
$("check").onsubmit = (event) => {
  event.preventDefault();
  inTurn("Checking…", async () => {
    $("checked").replaceChildren();
    const result = await post("check", { seeds: state.seeds, strategy: event.target.elements.strategy.value });
    $("checked").replaceChildren(...checkReport(result));
  });
};
$("syntax").onchange = $("shape").onchange = drawStrategy;
$("copy").onclick = copy;
$("clear").onclick = () => {
  const before = { ...state };
  inTurn("", () => redraft(blank()));
  notify("cleared", "The seeds and your edits are cleared.", { good: true, action: ["Undo", () => inTurn("Drafting…", () => redraft(before))] });
};
for (const button of document.querySelectorAll("[data-format]")) {
  button.onclick = () => inTurn("Saving…", () => save(button.dataset.format));
}

takeTokenFromAddress();
inTurn("Drafting…", redraft);
