// Starts the page, and shows the view that the address names: `#/` or `#/records/ID`.

import { call, Failure, takeTokenFromAddress } from "./api.js";
import { $, dismiss, notify, sentence } from "./dom.js";
import { showHome } from "./home.js";
import "./keys.js";
import { setModelThreshold } from "./panel.js";
import { forgetQueue } from "./queue.js";
import { showRecord } from "./record.js";

function report(failure) {
  notify("page", sentence(failure.message.replace(/^./, (letter) => letter.toUpperCase())));
}

function switchTo(view) {
  document.body.dataset.view = view;
  for (const name of ["home", "record"]) $(name).hidden = name !== view;
}

async function route() {
  takeTokenFromAddress();
  dismiss("page");
  const { hash } = location;
  const [, id] = hash.match(/^#\/records\/(\d+)$/) ?? [];
  // A key meant for the coming record must not act on the one that is still in view.
  $("record").ariaBusy = true;
  const record = id && (await call("GET", `reviews/records/${id}`).catch(report));
  if (hash !== location.hash) return;
  $("record").ariaBusy = false;
  if (record) {
    switchTo("record");
    await showRecord(record);
  } else {
    history.replaceState(null, "", "#/");
    forgetQueue();
    switchTo("home");
    await showHome();
  }
}

addEventListener("unhandledrejection", (event) => {
  report(event.reason);
  if (event.reason instanceof Failure) event.preventDefault();
});
for (const dialog of document.querySelectorAll("dialog:not(#token-dialog)")) {
  dialog.addEventListener("pointerdown", (event) => {
    const { left, right, top, bottom } = dialog.getBoundingClientRect();
    const inside = left <= event.x && event.x <= right && top <= event.y && event.y <= bottom;
    if (event.target === dialog && !inside) dialog.close();
  });
}

call("GET", "health").then(({ threshold, mesh_year }) => {
  setModelThreshold(threshold);
  $("mesh-year").textContent = `MeSH ${mesh_year ?? ""}`.trim();
  addEventListener("hashchange", route);
  return route();
});
