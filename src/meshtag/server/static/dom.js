// Building elements. Strings only ever become text nodes, so nothing in a record can become markup.

export const $ = (id) => document.getElementById(id);

/** An element. `on…` keys are listeners; attributes and children that are false or null are left out. */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("aria-") && value != null) element.setAttribute(name, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat(2).filter((child) => child !== false && child != null));
  return element;
}

export function icon(name) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(namespace, "use")).setAttribute("href", `#i-${name}`);
  return svg;
}

export function outsideLink(href, attributes, ...children) {
  return h("a", { href, target: "_blank", rel: "noreferrer", ...attributes }, ...children);
}

export const options = (labels) => Object.entries(labels).map(([value, label]) => h("option", { value }, label));

/** Replace an element's children. The focus passes to the new element that has the same `data-key`. */
export function redraw(parent, children) {
  const key = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  parent.replaceChildren(...children);
  if (key) parent.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const sentence = (text) => (/[.?]$/.test(text) ? text : `${text}.`);

/** A message under the top bar. It replaces the last one of its topic; `action` is a label and a function. */
export function notify(topic, message, { good = false, action = null } = {}) {
  dismiss(topic);
  const close = () => dismiss(topic);
  const act = () => {
    close();
    action[1]();
  };
  $("notices").append(
    h(
      "div",
      { class: good ? "notice good" : "notice", role: "alert", "data-topic": topic },
      h("p", {}, message),
      action && h("button", { onclick: act }, action[0]),
      h("button", { class: "icon quiet", "aria-label": "Dismiss", onclick: close }, icon("reject")),
    ),
  );
}

export function dismiss(topic) {
  [...$("notices").children].find((notice) => notice.dataset.topic === topic)?.remove();
}
