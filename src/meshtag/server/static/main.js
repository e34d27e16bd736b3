// Starts the page, and keeps the view in step with the server.

import { call, Failure, takeTokenFromAddress } from "./api.js";
import { $ } from "./dom.js";
import { send } from "./draft.js";
import { refreshHome } from "./home.js";
import "./keys.js";
import { arrivals, followAddress, place } from "./navigation.js";
import { report } from "./notices.js";
import { refreshRecord } from "./record.js";
import "./repeats.js";
import { model } from "./review.js";
import { setReachable } from "./status.js";
import { uploads } from "./upload.js";

const POLL_MS = 2500;
const BUSY_POLL_MS = 600;

let timer;

async function start() {
  const [{ threshold, mesh_year }, spaces] = await Promise.all([call("GET", "health"), call("GET", "label-spaces")]);
  Object.assign(model, { threshold, spaces });
  $("mesh-year").textContent = `MeSH ${mesh_year ?? ""}`.trim();
  onhashchange = () => {
    takeTokenFromAddress();
    return followAddress();
  };
  takeTokenFromAddress();
  send();
  await followAddress().catch(report);
}

/** A view's refresh says whether records are being indexed. No failure ends the polling. */
async function poll() {
  let busy = false;
  try {
    if (!model.spaces.length) await start();
    else if (place && !document.hidden) busy = await (place.id ? refreshRecord() : refreshHome());
    setReachable(true);
  } catch (failure) {
    busy = failure instanceof Failure && !failure.isFinal;
    if (busy) setReachable(false);
    else report(failure);
  }
  pollIn(busy ? BUSY_POLL_MS : POLL_MS);
}

function pollIn(milliseconds) {
  clearTimeout(timer);
  timer = setTimeout(poll, milliseconds);
}

addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Failure)) return report(event.reason);
  event.preventDefault();
  if (event.reason.status) report(event.reason);
  else setReachable(false);
});
// On the click, not the press: a finger's click would otherwise land on whatever the dialog had covered.
for (const dialog of document.querySelectorAll("dialog:not(#token-dialog, #question-dialog)")) {
  let pressedOutside = false;
  dialog.addEventListener("pointerdown", (event) => {
    const { left, right, top, bottom } = dialog.getBoundingClientRect();
    const inside = left <= event.x && event.x <= right && top <= event.y && event.y <= bottom;
    pressedOutside = event.target === dialog && !inside;
  });
  dialog.addEventListener("click", ({ target }) => target === dialog && pressedOutside && dialog.close());
}
document.addEventListener("visibilitychange", () => place && pollIn(0));
arrivals.addEventListener("home", poll);
uploads.addEventListener("added", poll);

poll();
