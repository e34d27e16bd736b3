// A record's review as this tab sees it: what the server has, and the changes on their way there.
//
// A change holds only what it alters: {decisions: {ui: decision or null}, types: {name: boolean}, finished}.
// So it can be undone, or applied again on top of another tab's version, without touching the rest.

import { call } from "./api.js";
import { $, dismiss, notify, sentence } from "./dom.js";

const RETRY_MS = 1500;

const drafts = new Map();
let history = [];

/** Sends "change" whenever a draft's review alters. */
export const events = new EventTarget();

function applied(review, { decisions = {}, types = {}, finished = review.finished }) {
  const byUi = new Map(review.decisions.map((decision) => [decision.ui, decision]));
  for (const [ui, decision] of Object.entries(decisions)) byUi.set(ui, decision);
  const names = new Set([...review.publication_types, ...Object.keys(types)]);
  return {
    revision: review.revision,
    decisions: [...byUi.values()].filter(Boolean),
    publication_types: [...names].filter((name) => types[name] !== false),
    finished,
  };
}

function inverse(review, { decisions = {}, types = {}, finished }) {
  const before = (altered, valueOf) => Object.fromEntries(Object.keys(altered).map((k) => [k, valueOf(k)]));
  return {
    decisions: before(decisions, (ui) => review.decisions.find((decision) => decision.ui === ui) ?? null),
    types: before(types, (name) => review.publication_types.includes(name)),
    finished: finished === undefined ? undefined : review.finished,
  };
}

class Draft {
  pending = [];
  sending = null;
  stuck = false;

  constructor({ id, file, title, review }) {
    Object.assign(this, { id, file, title, saved: review });
  }

  get review() {
    return this.pending.reduce(applied, this.saved);
  }

  get status() {
    const { finished, decisions, publication_types } = this.review;
    return finished ? "finished" : decisions.length || publication_types.length ? "begun" : "new";
  }

  /** Show a change at once, and save it. With a label it can be undone. */
  change(change, label) {
    if (label) history.push({ draft: this, label, change: inverse(this.review, change) });
    this.pending.push(change);
    this.sending ??= this.send().finally(() => {
      this.sending = null;
      showSaving();
    });
    showSaving();
    this.announce();
  }

  announce() {
    events.dispatchEvent(new CustomEvent("change", { detail: this }));
  }

  /** Take a version that was made elsewhere. Undoing our older changes might now overwrite it. */
  adopt(review) {
    this.saved = review;
    history = history.filter((entry) => entry.draft !== this);
  }

  async send() {
    while (this.pending.length) {
      const sent = this.pending.length;
      try {
        this.saved = await this.persist("PUT", { json: this.review });
        this.pending.splice(0, sent);
      } catch (failure) {
        await this.giveUp(failure);
      }
    }
  }

  /** Repeat a call for as long as the fault is not in the call itself. */
  async persist(method, options) {
    try {
      for (;;) {
        try {
          return await call(method, `reviews/records/${this.id}`, options);
        } catch (failure) {
          if (failure.status >= 400 && failure.status < 500) throw failure;
          if (!this.stuck)
            notify("stuck", `${sentence(failure.message)} Keep this tab open: it goes on trying to save.`);
          this.stuck = true;
          showSaving();
          await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
        }
      }
    } finally {
      this.stuck = false;
    }
  }

  async giveUp(failure) {
    const theirs = failure.status === 409 && (await this.persist("GET").catch(() => null));
    const lost = this.pending.splice(0);
    this.adopt(theirs ? theirs.review : this.saved);
    const record = this.title ? `“${this.title.slice(0, 50)}${this.title.length > 50 ? "…" : ""}”` : "This record";
    if (theirs) {
      const again = () => lost.forEach((change) => this.change(change, "Applied your change"));
      notify(
        `record ${this.id}`,
        `${record} was changed in another tab or by someone else. That version stands, and your last change is not saved.`,
        { action: ["Apply my change", again] },
      );
    } else notify(`record ${this.id}`, `Your last change is not saved: ${sentence(failure.message)}`);
    this.announce();
    showSaving();
  }
}

const busy = () => [...drafts.values()].filter((draft) => draft.pending.length);

function showSaving() {
  const unsaved = busy();
  const stuck = unsaved.some((draft) => draft.stuck);
  const refused = document.querySelector('[data-topic^="record "]');
  const [state, text] =
    stuck || (refused && !unsaved.length)
      ? ["failed", "Not saved"]
      : unsaved.length
        ? ["busy", "Saving…"]
        : ["saved", "Saved"];
  $("saving").dataset.state = state;
  $("saving").textContent = text;
  if (!stuck) dismiss("stuck");
}

/** The draft of a record that has just been fetched. */
export function draftOf(record) {
  if (!drafts.has(record.id)) drafts.set(record.id, new Draft(record));
  const draft = drafts.get(record.id);
  if (!draft.pending.length && record.review.revision > draft.saved.revision) draft.adopt(record.review);
  return draft;
}

/** Resolves when every change has reached the server. */
export const allSaved = () => Promise.all(busy().map((draft) => draft.sending));

/** The last change in a file that can be undone. */
export const lastChange = (file) => history.findLast((entry) => entry.draft.file === file);

export function undo(entry) {
  history = history.filter((other) => other !== entry);
  entry.draft.change(entry.change);
}

addEventListener("beforeunload", (event) => {
  if (busy().length) event.preventDefault();
});
