// The parts of the page, each as the elements that show it.

import { count, h, icon, sentence } from "../dom.js";
import { conceptKey, seedsOf, state, termKey } from "./state.js";

const KINDS = { heading: "Headings", supplementary: "Supplementary concepts", text: "Title or abstract" };
export const GRID_COLUMNS = 40;

export const capital = (text) => sentence(text.replace(/^./, (letter) => letter.toUpperCase()));

export function seedItem(seed, number, lacks, remove) {
  const found = lacks?.length === 0;
  const notes = [
    seed.label,
    seed.headings.every((heading) => heading.suggested) && "no MeSH",
    state.reply?.draft.misfits.includes(number) && "does not fit the others",
    lacks?.length && `lacks ${lacks.join("; ")}`,
  ];
  return h(
    "li",
    { class: found ? "found" : "missed", "data-key": seed.label },
    icon(found ? "accept" : "reject"),
    h("span", { class: "unseen" }, found ? "Found:" : "Not found:"),
    h("div", {}, seed.title || "(no title)", h("small", {}, notes.filter(Boolean).join(" · "))),
    h("button", { class: "icon quiet", "aria-label": `Remove ${seed.label}`, onclick: remove }, icon("delete")),
  );
}

function termTick(concept, term, edit) {
  const key = termKey(concept, term);
  const onchange = ({ target }) => edit("unticked", key, !target.checked);
  const input = h("input", { type: "checkbox", onchange });
  input.checked = !state.unticked[key];
  const seeds = h("small", { "aria-label": count(term.seeds.length, "seed") }, `${term.seeds.length}`);
  return h("label", { class: "check term", title: term.origin, "data-key": key }, input, term.text, seeds);
}

export function conceptCard(concept, edit) {
  const key = conceptKey(concept);
  const input = h("input", { type: "checkbox", onchange: ({ target }) => edit("required", key, target.checked) });
  input.checked = concept.required;
  const ticks = (terms) => h("div", { class: "terms" }, terms.map((term) => termTick(concept, term, edit)));
  const isShown = (term) => term.seeds.length || term.kind !== "text" || term.origin === "asked for";
  const groups = Object.entries(KINDS).map(([kind, name]) => {
    const terms = concept.terms.filter((term) => term.kind === kind && isShown(term));
    return terms.length > 0 && [h("h3", {}, name), ticks(terms)];
  });
  const others = concept.terms.filter((term) => !isShown(term));
  const more = others.length > 0 && h("details", {}, h("summary", {}, `${count(others.length, "phrase")} that no seed has`), ticks(others));
  return h(
    "section",
    { class: concept.required ? "panel concept required" : "panel concept", "data-key": key, "aria-label": concept.name },
    h(
      "div",
      { class: "line" },
      h("label", { class: "check" }, input, h("span", { class: "unseen" }, "Require"), h("h2", {}, concept.name)),
      h("span", { class: "hint" }, `${concept.required ? "Required" : "Not required"} · ${seedsOf(concept).size} of ${state.seeds.length}`),
    ),
    concept.required && [...groups, more],
  );
}

export function lineRows(lines) {
  const rows = lines.map(({ label, text, found, undecided, problems = [] }) =>
    h(
      "tr",
      {},
      h("td", {}, label),
      h("td", {}, h("code", {}, text), problems.map((problem) => h("p", { class: "problem" }, problem))),
      h("td", {}, `${found}${undecided ? "+?" : ""}`),
    ),
  );
  return [h("thead", {}, h("tr", {}, ["Line", "Search", "Seeds"].map((name) => h("th", {}, name)))), h("tbody", {}, rows)];
}

export function checkReport({ lines, seeds, warnings }) {
  const found = seeds.filter((seed) => seed.outcome.startsWith("found"));
  const doubtful = found.filter((seed) => seed.outcome !== "found").map((seed) => seed.id);
  const failure = ({ line, reasons, remedies }) =>
    h(
      "li",
      {},
      `Line ${line}: ${reasons.join("; ")}`,
      remedies.length > 0 && h("p", {}, "Any of these would find it: ", remedies.map((text) => [h("code", {}, text), " "])),
    );
  return [
    h("strong", {}, `It finds ${found.length} of ${count(seeds.length, "seed")}.`),
    ...warnings.map((warning) => h("p", { class: "hint" }, capital(warning))),
    ...(doubtful.length ? [h("p", { class: "hint" }, `These rest on suggested headings: ${doubtful.join(", ")}.`)] : []),
    h("table", { class: "lines" }, lineRows(lines.map((line) => ({ ...line, label: `${line.number}` })))),
    ...seeds
      .filter((seed) => seed.failures.length)
      .map(({ id, title, outcome, failures }) =>
        h("div", { class: "failure" }, h("strong", {}, `${id} is ${outcome}: `), title, h("ul", {}, failures.map(failure))),
      ),
  ];
}

export function gridRows(grid) {
  const seeds = state.seeds.slice(0, GRID_COLUMNS);
  const cell = (text) => h("td", { class: text && (text.startsWith("NLM") ? "nlm" : "suggested") }, text);
  const rows = grid
    .filter(({ cells }) => seeds.some((_, seed) => cells[seed]))
    .map(({ name, cells }) => h("tr", {}, h("th", { scope: "row" }, name), seeds.map((_, seed) => cell(cells[seed]))));
  const names = seeds.map(({ label, title }) => h("th", { scope: "col", title }, label));
  return [h("thead", {}, h("tr", {}, h("th", {}, "Heading"), names)), h("tbody", {}, rows)];
}
