// A review as data: the items that it decides, and operations on them. `server/changes.py` is the counterpart.
//
// An item is a label (a heading or a supplementary concept) or a publication type, with its `state`.

/** Set once, from the server. */
export const model = { threshold: 0.5, spaces: [] };

export const spaceOf = (ui) => model.spaces.find((space) => ui.startsWith(space.ui_prefix)) ?? model.spaces[0];

export const suggestedLabels = (record) => model.spaces.flatMap((space) => record.suggestions[space.key]);

export const typeKey = (name) => `type:${name}`;

/** The key of the item that an operation is about; none for finishing. */
export const keyOf = ({ field, ui, name }) => (field === "type" ? typeKey(name) : ui);

export const hasStar = (qualifiers) => qualifiers.some((qualifier) => qualifier.major);

const withUi = (labels, ui) => labels.find((label) => label.ui === ui);

/** A label as it is before any decision: as the record has it, or else as it was suggested. */
export function undecidedLabel(record, ui) {
  const [suggested, own] = [withUi(suggestedLabels(record), ui), withUi(record.existing, ui)];
  const descriptor = record.descriptors[ui];
  const label = { key: ui, ui, name: descriptor?.name ?? ui, major: false, qualifiers: [], ...suggested, ...own };
  const names = [...label.qualifiers.map(({ name }) => name), ...(descriptor?.allowable_qualifiers ?? [])];
  return {
    ...label,
    state: "undecided",
    existing: Boolean(own),
    descriptor,
    starrable: label.major || (spaceOf(ui).qualified && !descriptor?.check_tag),
    allowed: [...new Set(names)],
  };
}

export function itemOf(record, review, key) {
  if (key.startsWith(typeKey(""))) {
    const name = key.slice(typeKey("").length);
    const accepted = review.publication_types.includes(name);
    const state = accepted ? "accepted" : review.rejected_publication_types?.includes(name) ? "rejected" : "undecided";
    return { key, name, state, existing: record.existing_publication_types.includes(name) };
  }
  const decision = withUi(review.decisions, key);
  const state = decision && { state: decision.accepted ? "accepted" : "rejected" };
  return { ...undecidedLabel(record, key), ...decision, ...state };
}

/** What is in view: suggestions that reach the threshold or are decided, the record's own, and added ones. */
export function itemsOf(record, review, threshold) {
  const uis = [...suggestedLabels(record), ...record.existing, ...review.decisions].map(({ ui }) => ui);
  const types = [
    ...record.suggestions.publication_types,
    ...record.existing_publication_types,
    ...review.publication_types,
    ...(review.rejected_publication_types ?? []),
  ];
  const keys = [...model.spaces.flatMap((space) => uis.filter((ui) => spaceOf(ui) === space)), ...types.map(typeKey)];
  return [...new Set(keys)]
    .map((key) => itemOf(record, review, key))
    .filter((item) => !item.ui || item.state !== "undecided" || item.existing || item.score >= threshold);
}

export function statusOf({ finished, decisions, publication_types, rejected_publication_types }) {
  const begun = decisions.length || publication_types.length || rejected_publication_types?.length;
  return finished ? "finished" : begun ? "begun" : "new";
}

const ownStar = (label) => label.major && !hasStar(label.qualifiers);
const usesOf = (label) => new Map(label.qualifiers.map(({ name, major }) => [name, major ? "starred" : "plain"]));

/** The operations that turn an item into another version of it. The state is always among them, so that the
 * server refuses the lot if someone else has decided otherwise. */
export function operationsBetween(before, after) {
  const { ui, name } = before;
  const state = { was: before.state, value: after.state };
  if (!ui) return [{ field: "type", name, ...state }];
  const [old, uses] = [usesOf(before), usesOf(after)];
  const details = [{ field: "star", ui, was: ownStar(before), value: ownStar(after) }];
  for (const name of new Set([...old.keys(), ...uses.keys()])) {
    details.push({ field: "qualifier", ui, name, was: old.get(name) ?? "absent", value: uses.get(name) ?? "absent" });
  }
  return [{ field: "state", ui, ...state }, ...details.filter(({ was, value }) => was !== value)];
}

function changedLabel(label, operations) {
  const fields = { state: label.state, star: ownStar(label) };
  const uses = usesOf(label);
  for (const { field, name, value } of operations) {
    if (field === "qualifier") uses.set(name, value);
    else fields[field] = value;
  }
  if (fields.state === "undecided") return null;
  const used = [...uses].filter(([, use]) => use !== "absent");
  if (operations.some(({ field }) => field === "qualifier")) used.sort(([a], [b]) => (a < b ? -1 : 1));
  const qualifiers = used.map(([name, use]) => ({ name, major: use === "starred" }));
  const { ui, name } = label;
  return { ui, name, accepted: fields.state === "accepted", major: fields.star || hasStar(qualifiers), qualifiers };
}

/** The review as it will be if the server refuses none of the operations. */
export function applied(record, review, operations) {
  const decisions = new Map(review.decisions.map((decision) => [decision.ui, decision]));
  for (const ui of new Set(operations.map((operation) => operation.ui).filter(Boolean))) {
    const own = operations.filter((operation) => operation.ui === ui);
    decisions.set(ui, changedLabel(itemOf(record, review, ui), own));
  }
  const types = operations.filter(({ field }) => field === "type");
  const typesIn = (state, names = []) => [
    ...names.filter((name) => !types.some((type) => type.name === name)),
    ...types.filter(({ value }) => value === state).map(({ name }) => name),
  ];
  return {
    revision: review.revision,
    decisions: [...decisions.values()].filter(Boolean),
    publication_types: typesIn("accepted", review.publication_types),
    rejected_publication_types: typesIn("rejected", review.rejected_publication_types),
    finished: operations.findLast(({ field }) => field === "finished")?.value ?? review.finished,
  };
}

export const inverse = (operations) => operations.map((op) => ({ ...op, was: op.value, value: op.was }));

/** Operations with the same aim, from what the review holds now. */
export function rebased(record, review, operations) {
  const wanted = applied(record, review, operations);
  const keys = [...new Set(operations.map(keyOf).filter(Boolean))];
  return [
    ...keys.flatMap((key) => operationsBetween(itemOf(record, review, key), itemOf(record, wanted, key))),
    ...operations.filter(({ field }) => field === "finished"),
  ];
}
