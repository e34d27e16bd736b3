// What can be decided about an item. Each function turns it into a change of the draft.

import { count } from "./dom.js";
import { chooseQualifiers } from "./qualifiers.js";
import { hasStar, itemOf, operationsBetween, typeKey, undecidedLabel } from "./review.js";
import { say } from "./status.js";

const VERBS = { accepted: "Accepted", rejected: "Rejected", undecided: "Cleared" };

function edit(draft, item, altered, verb) {
  draft.change(operationsBetween(item, { ...item, ...altered }), `${verb} ${item.name}`);
}

export function decide(draft, item, state) {
  if (item.state === state) return;
  const cleared = state === "undecided" && item.ui && undecidedLabel(draft.record, item.ui);
  edit(draft, item, cleared || { state }, VERBS[state]);
}

// Starring or qualifying a heading accepts it. A starred qualifier makes its heading a major topic.
export function star(draft, item) {
  if (!item.starrable) return say(`${item.name} cannot be a major topic`);
  const qualifiers = item.qualifiers.map(({ name }) => ({ name, major: false }));
  edit(draft, item, { state: "accepted", major: !item.major, qualifiers }, item.major ? "Unstarred" : "Starred");
}

export function qualify(draft, item, onclose) {
  if (!item.allowed?.length) return say(`${item.name} takes no qualifiers`);
  const current = () => itemOf(draft.record, draft.review, item.key);
  let ownStar = false;
  const change = (label, qualifiers) => {
    if (!hasStar(label.qualifiers)) ownStar = label.major;
    edit(draft, label, { state: "accepted", qualifiers, major: ownStar || hasStar(qualifiers) }, "Qualified");
  };
  chooseQualifiers(current, change, onclose);
}

/** Gives the item's key. A suggestion that was not in view is added without its star and qualifiers. */
export function add(draft, descriptor, inView) {
  const key = descriptor.publication_type ? typeKey(descriptor.name) : descriptor.ui;
  draft.record.descriptors[descriptor.ui] = descriptor;
  const item = itemOf(draft.record, draft.review, key);
  const bare = !inView.some((other) => other.key === key) && { major: false, qualifiers: [] };
  if (item.state === "accepted") say(`${item.name} is accepted already`);
  else edit(draft, item, { state: "accepted", ...bare }, "Added");
  return key;
}

export function acceptAll(draft, items) {
  const operations = items.flatMap((item) => operationsBetween(item, { ...item, state: "accepted" }));
  if (items.length) draft.change(operations, `Accepted ${count(items.length, "heading")}`, { tentative: true });
}
