// The reviews as this tab sees them: what the server has, and the changes on their way there.
//
// A change is {id, record, fingerprint, title, label, operations}. It is `pending` until the server has answered.
// If any of it was not applied, that part is among the `refused` until the user applies it again or dismisses it.

import { call, Failure } from "./api.js";
import { applied, inverse, keyOf, rebased, statusOf } from "./review.js";

const RETRY_MS = 1000;
const GONE = "the record has been deleted, or the server now has another reviews file";
const STORAGE_KEY = `meshtag-unsaved ${location.pathname}`;

const drafts = new Map();
let history = [];
let sending = false;

/** It outlasts a reload. `stalled` is the failure that holds up the pending changes, if one does. */
export const outbox = { pending: [], refused: [], ...JSON.parse(sessionStorage.getItem(STORAGE_KEY)), stalled: null };

/** Sends "change" when a review or the outbox alters, and "edit" when the user has made a change. */
export const events = new EventTarget();

function announce() {
  events.dispatchEvent(new Event("change"));
  try {
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify(outbox));
  } catch {
    sessionStorage.removeItem(STORAGE_KEY); // It is full. Leaving the page still asks first.
  }
}

// Not randomUUID, which plain HTTP beyond loopback lacks.
const newId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

class Draft {
  constructor(record) {
    const { id, fingerprint, file } = record;
    Object.assign(this, { id, fingerprint, file, record, saved: record.review });
  }

  get changes() {
    return outbox.pending.filter(({ record, fingerprint }) => record === this.id && fingerprint === this.fingerprint);
  }

  get review() {
    return this.changes.reduce((review, { operations }) => applied(this.record, review, operations), this.saved);
  }

  get status() {
    return statusOf(this.review);
  }

  /** Show a change at once, and save it. A `tentative` one gives way to other people's decisions. */
  change(operations, label, { tentative = false, undoable = true } = {}) {
    const title = (this.record.title || this.record.abstract).slice(0, 60);
    const change = { id: newId(), record: this.id, fingerprint: this.fingerprint, title, label, operations, tentative };
    outbox.pending.push(change);
    if (undoable) history.push({ id: change.id, draft: this, label, operations });
    events.dispatchEvent(new CustomEvent("edit", { detail: { draft: this, label } }));
    announce();
    send();
  }

  /** Answers may arrive out of order. One that nothing has overtaken since `before` counts even if its revision is
   * lower, as it is once a backup has been put back. */
  adopt(review, before) {
    if (this.saved === before || review.revision >= this.saved.revision) this.saved = review;
  }
}

export const knownDraft = (id) => drafts.get(id);

/** A record's draft, brought up to date with the server. It is a new one if the server has been started with another
 * reviews file, in which the id means another record. */
export async function fetchDraft(id) {
  const before = drafts.get(id)?.saved;
  const record = await call("GET", `reviews/records/${id}`);
  if (drafts.has(id) && drafts.get(id).fingerprint !== record.fingerprint) forget(drafts.get(id));
  if (!drafts.has(id)) drafts.set(id, new Draft(record));
  const draft = drafts.get(id);
  const shown = JSON.stringify(draft.saved);
  Object.assign(draft.record.descriptors, record.descriptors);
  draft.adopt(record.review, before);
  if (JSON.stringify(draft.saved) !== shown) announce();
  return draft;
}

async function draftFor(change) {
  const draft = knownDraft(change.record) ?? (await fetchDraft(change.record));
  if (draft.fingerprint !== change.fingerprint) throw new Failure(404, GONE);
  return draft;
}

/** Undo takes back only what a change did: not what was refused, nor what someone else had done already. */
function recordOutcomes(change, outcomes, failure) {
  const refused = change.operations.filter((_, place) => outcomes[place] === "refused");
  if (refused.length) outbox.refused.push({ ...change, operations: refused, failure });
  const entry = history.find(({ id }) => id === change.id);
  if (!entry) return;
  entry.operations = change.operations
    .map((operation, place) => (outcomes[place] === "unchanged" ? { ...operation, was: operation.value } : operation))
    .filter((_, place) => outcomes[place] !== "refused");
  if (!outcomes.includes("applied")) history = history.filter((other) => other !== entry);
}

/** One change at a time, in order. Each is repeated for as long as the fault is not in the change itself. */
export async function send() {
  if (sending) return;
  sending = true;
  while (outbox.pending.length) {
    const [change] = outbox.pending;
    const { id, fingerprint, operations } = change;
    try {
      const draft = await draftFor(change);
      const [before, json] = [draft.saved, { id, fingerprint, operations }];
      const { review, outcomes } = await call("PATCH", `reviews/records/${draft.id}`, { json });
      draft.adopt(review, before);
      recordOutcomes(change, outcomes);
    } catch (failure) {
      if (!failure.isFinal) {
        outbox.stalled = failure.message;
        announce();
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
        continue;
      }
      const cause = failure.status === 404 ? GONE : failure.message;
      recordOutcomes(change, Array(operations.length).fill("refused"), cause);
    }
    outbox.pending.shift();
    outbox.stalled = null;
    announce();
  }
  sending = false;
}

/** Resolves when no change is pending, or when saving has stalled. */
export async function settled() {
  while (outbox.pending.length && !outbox.stalled) {
    await new Promise((resolve) => events.addEventListener("change", resolve, { once: true }));
  }
}

export function discard(change) {
  outbox.refused = outbox.refused.filter((other) => other !== change);
  announce();
}

/** Apply a refused change over what the record holds now. */
export async function insist(change) {
  const draft = await draftFor(change);
  if (!outbox.refused.includes(change)) return;
  draft.change(rebased(draft.record, draft.review, change.operations), change.label);
  discard(change);
}

/** The last change in a file that can be undone. */
export const lastChange = (file) => history.findLast((entry) => entry.draft.file === file);

/** Gives the key of the first item that it alters, if any. */
export function undo(entry) {
  history = history.filter((other) => other !== entry);
  entry.draft.change(inverse(entry.operations), `Undone: ${entry.label}`, { undoable: false });
  return keyOf(entry.operations[0]);
}

export function forget(draft) {
  drafts.delete(draft.id);
  history = history.filter((entry) => entry.draft !== draft);
}
