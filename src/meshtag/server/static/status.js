// The one owner of what the page says about saving, the connection and the last action.
// All but the last action is drawn from the outbox, so it cannot outlast its cause.

import { $, count, sentence } from "./dom.js";
import { discard, events, insist, knownDraft, outbox } from "./draft.js";
import { showStanding } from "./notices.js";
import { itemOf, keyOf } from "./review.js";

let reachable = true;

export function say(text) {
  $("last-action").textContent = text;
}

export function setReachable(value) {
  reachable = value;
  draw();
}

function refusal(change) {
  const { id, title, label, operations, failure, tentative } = change;
  const draft = knownDraft(change.record);
  const keys = [...new Set(operations.map(keyOf).filter(Boolean))];
  const items = draft ? keys.map((key) => itemOf(draft.record, draft.review, key)) : [];
  const states = items.map(({ name, state }) => `${name} is ${state}`).join("; ");
  const record = `“${title}${title.length < 60 ? "" : "…"}”`;
  const notice = { topic: id, ondismiss: () => discard(change) };
  if (failure) {
    const message = `“${label}” is not saved in ${record}: ${sentence(failure)}`;
    return { ...notice, message, action: ["Try again", () => insist(change)] };
  }
  const where = "in another tab or by someone else";
  if (tentative) {
    const message = `In ${record}, ${count(keys.length, "heading")} had been decided ${where}, which stands`;
    return { ...notice, good: true, message: sentence([message, states].filter(Boolean).join(": ")) };
  }
  const message = `“${label}” is not saved: ${record} was changed ${where}. ${states && `Now ${states}.`}`;
  return { ...notice, message, action: ["Apply my change", () => insist(change)] };
}

const hasRefusals = () => outbox.refused.some((change) => change.failure || !change.tentative);

function draw() {
  const { pending, refused, stalled } = outbox;
  const [state, text] =
    stalled || hasRefusals() ? ["failed", "Not saved"] : pending.length ? ["busy", "Saving…"] : ["saved", "Saved"];
  $("saving").dataset.state = state;
  if ($("saving").textContent !== text) $("saving").textContent = text;
  const outage = stalled
    ? `${sentence(stalled)} Keep this tab open: it goes on trying to save.`
    : !reachable && "The server does not answer. This page goes on when it is back.";
  showStanding([...(outage ? [{ topic: "outage", message: outage }] : []), ...refused.map(refusal)]);
}

events.addEventListener("change", draw);
events.addEventListener("edit", ({ detail }) => say(detail.label));
addEventListener("beforeunload", (event) => {
  if (outbox.pending.length || hasRefusals()) event.preventDefault();
});
