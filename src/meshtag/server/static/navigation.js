// The one owner of the address and of which view is shown.
//
// A place is `{}` for home, or `{id, list}` for a record and the settings of the list beside it.
// The view changes only when the next one can be drawn, so a failure leaves the user where they were.

import { $ } from "./dom.js";
import { fetchDraft, knownDraft } from "./draft.js";
import { dismiss } from "./notices.js";

export const HOME = {};
export const DEFAULT_LIST = { show: "todo", order: "certainty", q: "" };

/** Sends "home", or "record" with its draft, after the view has changed. */
export const arrivals = new EventTarget();

/** The place in view; null until the first is shown. */
export let place = null;
let turn = 0;

export function addressOf({ id, list }) {
  if (!id) return "#/";
  const settings = String(new URLSearchParams(Object.entries(list).filter(([k, value]) => value !== DEFAULT_LIST[k])));
  return `#/records/${id}${settings && `?${settings}`}`;
}

function placeAt(address) {
  const [, id, settings] = address.match(/^#\/records\/(\d{1,15})(?:\?(.*))?$/) ?? [];
  if (!id) return HOME;
  const given = new URLSearchParams(settings);
  const list = { q: (given.get("q") ?? "").slice(0, 200) };
  for (const name of ["show", "order"]) {
    const known = [...$(`queue-${name}`).options].some(({ value }) => value === given.get(name));
    list[name] = known ? given.get(name) : DEFAULT_LIST[name];
  }
  return { id: Number(id), list };
}

/** While the next record is on its way, a key meant for it must not act on the one in view. */
export const isBusy = () => $("record").getAttribute("aria-busy") === "true";
const setBusy = (busy) => $("record").setAttribute("aria-busy", busy);

async function draftAt({ id }) {
  try {
    return id && (await fetchDraft(id));
  } catch (failure) {
    if (failure.isFinal || !knownDraft(id)) throw failure;
    return knownDraft(id);
  }
}

/** Go to a place, or to a promised one. Gives false if there was none, a later call took over, or `unless` holds. */
export async function go(destination, { replace = false, unless = () => false } = {}) {
  const mine = ++turn;
  setBusy(true);
  try {
    const next = await destination;
    const draft = next && (await draftAt(next));
    if (!next || mine !== turn || unless()) return false;
    place = next;
    const stays = replace || location.hash === addressOf(place);
    history[stays ? "replaceState" : "pushState"](null, "", addressOf(place));
    dismiss("page");
    const view = draft ? "record" : "home";
    document.body.dataset.view = view;
    for (const name of ["home", "record"]) $(name).hidden = name !== view;
    for (const dialog of document.querySelectorAll("dialog[open]:not(#token-dialog)")) dialog.close();
    arrivals.dispatchEvent(new CustomEvent(view, { detail: draft }));
    return true;
  } catch (failure) {
    if (mine === turn) throw failure;
    return false;
  } finally {
    if (mine === turn) setBusy(false);
  }
}

export function setList(list) {
  place = { ...place, list };
  history.replaceState(null, "", addressOf(place));
}

export async function followAddress() {
  try {
    await go(placeAt(location.hash), { replace: true });
  } catch (failure) {
    if (place) history.replaceState(null, "", addressOf(place));
    else await go(HOME, { replace: true });
    if (failure.status === 404) failure.message = "That record has been deleted";
    throw failure;
  }
}
