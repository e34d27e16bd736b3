// The dialog that finds a descriptor or supplementary concept by its name or an entry term.

import { call } from "./api.js";
import { $, h } from "./dom.js";
import { placeOf } from "./rows.js";

const input = $("search");
let onchoose, hits, cursor, latest;

export function searchMesh(chosen) {
  onchoose = chosen;
  input.value = "";
  latest = search();
  $("search-dialog").showModal();
}

async function search() {
  const q = input.value.trim();
  let found = [];
  let note = "Entry terms work too: “heart attack” finds Myocardial Infarction.";
  try {
    if (q) {
      if (!hits?.length) $("search-note").textContent = "Searching…"; // The first search builds an index.
      found = await call("GET", "mesh", { query: { q, limit: 20, supplementary: true } });
      note = found.length ? "" : "Nothing in MeSH matches.";
    }
  } catch (failure) {
    note = failure.message;
  }
  if (q !== input.value.trim()) return;
  [hits, cursor] = [found, 0];
  $("search-note").textContent = note;
  draw();
}

function option(hit, index) {
  return h(
    "li",
    { id: `hit-${index}`, role: "option", "aria-selected": index === cursor, onclick: () => choose(hit) },
    h("span", {}, h("strong", {}, hit.name), hit.term !== hit.name && h("i", {}, ` for ${hit.term}`)),
    h("small", {}, `${hit.ui} · `, placeOf(hit)),
  );
}

function draw() {
  $("hits").replaceChildren(...hits.map(option));
  input.setAttribute("aria-expanded", hits.length > 0);
  input.setAttribute("aria-activedescendant", hits.length ? `hit-${cursor}` : "");
  $(`hit-${cursor}`)?.scrollIntoView({ block: "nearest" });
}

function choose(hit) {
  if (!hit || !$("search-dialog").open) return;
  $("search-dialog").close();
  onchoose(hit);
}

input.oninput = () => {
  latest = search();
};

input.onkeydown = async (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.isComposing || (!step && event.key !== "Enter")) return;
  event.preventDefault();
  await latest; // A quick typist presses Enter before the hits for the last letter have come.
  if (!step) choose(hits[cursor]);
  else if (hits.length) {
    cursor = (cursor + step + hits.length) % hits.length;
    draw();
  }
};
