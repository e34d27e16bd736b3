// How the items of a record are drawn. Their buttons carry `data-action`; the panel listens for all of them.

import { h, icon, outsideLink } from "./dom.js";

/** A descriptor's first place in the tree, in short: its category, which a phone leaves out, and its parent. */
export function placeOf(descriptor) {
  if (descriptor?.check_tag) return "Check tag";
  if (descriptor?.publication_type) return "Publication type";
  if (descriptor?.ui.startsWith("C")) return ["Supplementary concept", ...descriptor.mapped_to.slice(0, 1)].join(" › ");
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
    ["Mapped to", descriptor?.mapped_to.map((name) => h("p", {}, name)) ?? []],
    ["In the tree", descriptor?.positions.map(position) ?? []],
  ].filter(([, content]) => content.length);
  if (!entries.length) return h("p", { class: "details" }, "It has no place in the tree, and no words point to it.");
  return h(
    "dl",
    { class: "details" },
    entries.map(([term, content]) => [h("dt", {}, term), h("dd", {}, content)]),
  );
}

const control = (action, active) => ({ "data-action": action, tabindex: active ? 0 : -1 });

function iconButton(action, active, label, title, more) {
  const attributes = { class: `icon ${action}`, "aria-label": label, title, ...control(action, active), ...more };
  return h("button", attributes, icon(action));
}

const choices = ({ name, state }, active) => [
  iconButton("reject", active, `Reject ${name}`, "Reject (R)", { "aria-pressed": state === "rejected" }),
  iconButton("accept", active, `Accept ${name}`, "Accept (A)", { "aria-pressed": state === "accepted" }),
];

const itemAttributes = (kind, { key, name, state }, active) => ({
  class: `${kind} ${state}${active ? " active" : ""}`,
  "data-item": true,
  "data-key": key,
  "aria-label": `${name}, ${state}`,
  tabindex: active ? 0 : -1,
});

const ownTag = () => h("span", { class: "tag", title: "It stays unless you reject it" }, "in the record");

export function drawType(type, active) {
  const name = h("span", { class: "name" }, type.name);
  return h("li", itemAttributes("type", type, active), name, type.existing && ownTag(), choices(type, active));
}

export function drawRow(row, active, expanded) {
  const { ui, name, descriptor } = row;
  const qualifier = ({ name, major }) =>
    h(
      "span",
      { class: major ? "qualifier major" : "qualifier" },
      major && icon("star"),
      name,
      major && h("span", { class: "unseen" }, ", starred"),
    );
  const nlm = `https://meshb.nlm.nih.gov/record/ui?ui=${encodeURIComponent(ui)}`;
  const link = { "aria-label": `${ui}: ${name} at NLM`, title: "NLM's record", tabindex: active ? 0 : -1 };
  return h(
    "li",
    itemAttributes("heading", row, active),
    score(row),
    h(
      "div",
      { class: "naming" },
      h(
        "button",
        { class: "name", "aria-expanded": expanded, title: "Evidence and tree (I)", ...control("expand", active) },
        name,
        icon("right"),
      ),
      row.existing && ownTag(),
      !row.existing && row.score === undefined && h("span", { class: "tag" }, "added"),
      row.qualifiers.map(qualifier),
    ),
    h(
      "div",
      { class: "place" },
      outsideLink(nlm, link, ui, icon("out")),
      h("span", {}, placeOf(descriptor)),
    ),
    h(
      "div",
      { class: "choices" },
      iconButton("star", active, `Major topic: ${name}`, "Major topic (S)", {
        "aria-pressed": row.major,
        disabled: !row.starrable,
      }),
      iconButton("qualify", active, `Qualifiers of ${name}`, "Qualifiers (Q)", { disabled: !row.allowed.length }),
      choices(row, active),
    ),
    expanded && details(row),
  );
}
