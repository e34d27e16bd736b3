// The messages under the top bar. A notice is {topic, message, good, action: [label, function], ondismiss}.

import { $, h, icon, redraw, sentence } from "./dom.js";

const passing = new Map();
let standing = [];

function element({ topic, message, good, action, ondismiss }) {
  return h(
    "div",
    { class: good ? "notice good" : "notice", role: "alert", "data-key": topic },
    h("p", {}, message),
    action && h("button", { onclick: action[1] }, action[0]),
    ondismiss && h("button", { class: "icon quiet", "aria-label": "Dismiss", onclick: ondismiss }, icon("reject")),
  );
}

const draw = () => redraw($("notices"), [...standing, ...passing.values()].map(element));

/** The notices that last for as long as their cause does. */
export function showStanding(notices) {
  standing = notices;
  draw();
}

/** A notice that replaces the last one of its topic, and goes when it is dismissed or acted on. */
export function notify(topic, message, { good = false, action = null } = {}) {
  const ondismiss = () => dismiss(topic);
  const act = () => {
    ondismiss();
    return action[1]();
  };
  passing.set(topic, { topic, message, good, action: action && [action[0], act], ondismiss });
  draw();
}

export function dismiss(topic) {
  if (passing.delete(topic)) draw();
}

export function report(failure) {
  const message = failure.message.replace(/^body\./, ""); // The server names a field as `body.abstract`.
  notify("page", sentence(message.replace(/^./, (letter) => letter.toUpperCase())));
}
