// One row for each heading in view: what it holds, and how it is drawn.

import { h, icon, outsideLink } from "./dom.js";

/** Suggestions that reach the threshold or are decided, then the record's own headings, then added ones. */
export function rowsOf(record, review, threshold) {
  const rows = new Map(record.suggestions.headings.map((heading) => [heading.ui, heading]));
  const lay = (heading, more) => rows.set(heading.ui, { ...rows.get(heading.ui), ...heading, ...more });
  for (const heading of record.existing) lay(heading, { existing: true });
  for (const decision of review.decisions) lay(decision, { state: decision.accepted ? "accepted" : "rejected" });
  return [...rows.values()]
    .filter((row) => row.state || row.existing || row.score >= threshold)
    .map((row) => ({ state: "undecided", ...row, descriptor: record.descriptors[row.ui] }));
}

/** What accepting or rejecting a row, as it stands, would save. */
export function decisionOf({ ui, name, major, qualifiers }, accepted) {
  return { ui, name, accepted, major, qualifiers: qualifiers.map((q) => ({ name: q.name, major: q.major })) };
}

/** A descriptor's first place in the tree, in short: its category, which a phone leaves out, and its parent. */
export function placeOf(descriptor) {
  if (descriptor?.check_tag) return "Check tag";
  if (descriptor?.publication_type) return "Publication type";
  const path = descriptor?.positions[0]?.path ?? [];
  if (path.length < 2) return path;
  const category = path[0].split(",")[0].replace("Analytical", "Techniques");
  return [h("span", { class: "wide" }, category, path.length > 2 ? " › … › " : " › "), path.at(-1)];
}

function score(row) {
  if (row.score === undefined) return h("span", { class: "score none", "aria-hidden": true }, row.existing ? "–" : "+");
  const element = h("span", { class: "score", title: "The model's score" }, row.score.toFixed(2));
  element.style.setProperty("--score", row.score);
  return element;
}

function details({ descriptor, evidence }) {
  const distinct = (spans = []) => [...new Map(spans.map(({ text }) => [text.toLowerCase(), text])).values()];
  const marks = (kind, spans) => distinct(spans).map((text) => [h("mark", { class: kind }, text), " "]);
  const pubmed = (id) => [outsideLink(`https://pubmed.ncbi.nlm.nih.gov/${encodeURIComponent(id)}/`, {}, id), " "];
  const position = ({ tree_number, path }) => h("p", {}, path.join(" › "), " ", h("code", {}, tree_number));
  const entries = [
    ["Named as", marks("match", evidence?.matches)],
    ["Weighed most", marks("word", evidence?.words)],
    ["Similar citations", evidence?.similar.map(pubmed) ?? []],
    ["In the tree", descriptor?.positions.map(position) ?? []],
  ].filter(([, content]) => content.length);
  if (!entries.length) return h("p", { class: "details" }, "It has no place in the tree, and no words point to it.");
  return h(
    "dl",
    { class: "details" },
    entries.map(([term, content]) => [h("dt", {}, term), h("dd", {}, content)]),
  );
}

/** Its buttons carry `data-action`; the list listens for all of them. */
export function drawRow(row, expanded) {
  const { ui, name, descriptor, state } = row;
  const control = (action) => ({ "data-action": action, "data-key": `${ui} ${action}` });
  const button = (action, label, title, more) =>
    h("button", { class: `icon ${action}`, "aria-label": label, title, ...control(action), ...more }, icon(action));
  const qualifier = ({ name, major }) =>
    h(
      "span",
      { class: major ? "qualifier major" : "qualifier" },
      major && icon("star"),
      name,
      major && h("span", { class: "unseen" }, ", starred"),
    );
  const nlm = `https://meshb.nlm.nih.gov/record/ui?ui=${encodeURIComponent(ui)}`;
  return h(
    "li",
    { class: `heading ${state}`, "data-ui": ui, "data-key": ui, "aria-label": `${name}, ${state}` },
    score(row),
    h(
      "div",
      { class: "naming" },
      h(
        "button",
        { class: "name", "aria-expanded": expanded, title: "Evidence and tree (I)", ...control("expand") },
        name,
        icon("right"),
      ),
      row.existing && h("span", { class: "tag" }, "in the record"),
      !row.existing && row.score === undefined && h("span", { class: "tag" }, "added"),
      row.qualifiers.map(qualifier),
    ),
    h(
      "div",
      { class: "place" },
      outsideLink(nlm, { "aria-label": `${ui}: ${name} at NLM`, title: "NLM's record" }, ui, icon("out")),
      h("span", {}, placeOf(descriptor)),
    ),
    h(
      "div",
      { class: "choices" },
      button("star", `Major topic: ${name}`, "Major topic (S)", {
        "aria-pressed": row.major,
        disabled: descriptor?.check_tag,
      }),
      button("qualify", `Qualifiers of ${name}`, "Qualifiers (Q)", {
        disabled: !descriptor?.allowable_qualifiers.length,
      }),
      button("reject", `Reject ${name}`, "Reject (R)", { "aria-pressed": state === "rejected" }),
      button("accept", `Accept ${name}`, "Accept (A)", { "aria-pressed": state === "accepted" }),
    ),
    expanded && details(row),
  );
}
