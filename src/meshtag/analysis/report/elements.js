// What every part of the report uses. Text from a file only ever becomes a text node.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const find = (selector) => document.querySelector(selector);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}
const h = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const exactly = new Intl.NumberFormat("en", { maximumFractionDigits: 2 }).format;
const briefly = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;
const decimals = data.total >= 10000 || (data.isWhole && (data.isExact || data.total >= 100)) ? 0 : data.total >= 20 ? 1 : 2;
const amount = new Intl.NumberFormat("en", { maximumFractionDigits: decimals }).format;
const short = (value) => (data.total >= 1e6 ? briefly(value) : amount(value));
const stated = data.isExact ? amount : short;
const percent = (share) => `${(100 * share).toFixed(1)}%`;

// A group is given by its place, and all groups together by null.
const countsOf = (category, group) => (group === null ? category.all : category.cells[group]);
const totalOf = (group) => (group === null ? data.total : data.groups[group].total);
const shareOf = (value, group) => (totalOf(group) ? value / totalOf(group) : 0);
const HUES = [212, 285, 150, 28, 350, 95, 182, 250, 48, 318, 10, 125, 198, 268, 65, 335];
const hueOf = (category) => `--hue:${HUES[category.rank % HUES.length]}${category.ui ? "" : ";--chroma:0%"}`;

function describe(category, group) {
  const [count, low, high] = countsOf(category, group);
  const interval = data.isExact ? "" : ` (90% interval ${short(low)} to ${short(high)})`;
  return `${stated(count)}${interval}, ${percent(shareOf(count, group))} of ${data.weight ?? "the records"}`;
}

function titleOf(category, group) {
  return group === null ? category.name : `${category.name}, ${data.by} ${data.groups[group].label}`;
}

// A button that opens the records behind a number.
function opener(category, group, attributes, ...children) {
  const title = `${titleOf(category, group)}: ${describe(category, group)}`;
  return h("button", { title, onclick: () => showRecords(category, group), ...attributes }, ...children);
}
