// The title and abstract, with evidence marked in them.

import { $, h, redraw } from "./dom.js";

const STRONGEST_FIRST = ["match", "word", "found"];

function marked(text, spans) {
  const points = Array.from(text); // Offsets count code points, which JavaScript's strings do not.
  const cuts = [...new Set([0, points.length, ...spans.flatMap(({ start, end }) => [start, end])])];
  cuts.sort((a, b) => a - b);
  const runs = [];
  cuts.slice(1).forEach((end, index) => {
    const start = cuts[index];
    const over = spans.filter((span) => span.start <= start && end <= span.end);
    const kind = STRONGEST_FIRST.find((name) => over.some((span) => span.kind === name));
    if (runs.length && runs.at(-1).kind === kind) runs.at(-1).end = end;
    else runs.push({ kind, start, end });
  });
  return runs.map(({ kind, start, end }) => {
    const part = points.slice(start, end).join("");
    return kind ? h(kind === "found" ? "span" : "mark", { class: kind }, part) : new Text(part);
  });
}

/** Underline the terms of all `rows`, and light the evidence of the row `lit`. */
export function drawPassage(record, rows, lit) {
  const as = (kind, spans = []) => spans.map((span) => ({ ...span, kind }));
  const spans = [
    ...rows.flatMap((row) => (row.state === "rejected" ? [] : as("found", row.evidence?.matches))),
    ...as("word", lit?.evidence?.words),
    ...as("match", lit?.evidence?.matches),
  ];
  for (const field of ["title", "abstract"]) {
    const inField = spans.filter((span) => span.field === field);
    redraw($(field), marked(record[field], inField));
  }
}

/** Scroll the text, unless some of the best evidence is in view already. */
export function revealEvidence() {
  const matches = $("text").querySelectorAll("mark.match");
  const marks = [...(matches.length ? matches : $("text").querySelectorAll("mark"))];
  const frame = $("text").getBoundingClientRect();
  const boxes = marks.map((mark) => mark.getBoundingClientRect());
  if (!boxes.length || boxes.some((box) => box.top >= frame.top && box.bottom <= frame.bottom)) return;
  $("text").scrollBy({ top: boxes[0].top - frame.top - frame.height / 3 });
}
