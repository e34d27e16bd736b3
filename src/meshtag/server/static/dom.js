// Building elements. Strings only ever become text nodes, so nothing in a record can become markup.

export const $ = (id) => document.getElementById(id);

/** An element. `on…` keys are listeners; attributes and children that are false or null are left out. */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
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

/** Make an element's children like these. Those that stay, by `data-key` or else by position, are altered in place,
 * so that a redraw loses neither the focus nor a click that has begun. */
export function redraw(parent, children) {
  const keyOf = (node, position) => `${node.nodeName} ${node.dataset?.key ?? `#${position}`}`;
  const old = new Map([...parent.childNodes].map((node, position) => [keyOf(node, position), node]));
  const nodes = children.map((fresh, position) => {
    const key = keyOf(fresh, position);
    const node = old.get(key);
    return old.delete(key) ? alter(node, fresh) : fresh;
  });
  const focused = document.activeElement;
  for (const node of old.values()) node.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
  if (focused !== document.activeElement && parent.contains(focused)) focused.focus({ preventScroll: true });
}

function alter(node, fresh) {
  if (node.nodeType === Node.TEXT_NODE) {
    if (node.data !== fresh.data) node.data = fresh.data;
    return node;
  }
  for (const name of node.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && name !== "open") node.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (node.getAttribute(name) === value) continue;
    if (name === "style") node.style.cssText = value; // The page's policy forbids setting the attribute.
    else node.setAttribute(name, value);
  }
  for (const name of ["onclick", "onchange", "checked"]) if (name in fresh) node[name] = fresh[name];
  redraw(node, [...fresh.childNodes]);
  return node;
}

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const sentence = (text) => (/[.?]$/.test(text) ? text : `${text}.`);

/** Whether the user agrees. The dialog opens on "Cancel", so that a stray key cannot agree. */
export function ask(question, detail, agreement) {
  const dialog = $("question-dialog");
  [$("question-title").textContent, $("question-detail").textContent] = [question, detail];
  $("question-yes").textContent = agreement;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}
