// The keys of the record view. One table drives them and the help.

import { $, h } from "./dom.js";
import { isBusy } from "./navigation.js";
import * as panel from "./panel.js";
import { findRecord } from "./queue.js";
import { exportFile, finish, step, undoLast } from "./record.js";

const showHelp = () => $("keys-dialog").showModal();

const KEYS = [
  [["↓", "J"], "Next heading", () => panel.move(1)],
  [["↑", "K"], "Previous heading", () => panel.move(-1)],
  [["A"], "Accept", () => panel.onFocusedItem("acceptAndMove")],
  [["R"], "Reject", () => panel.onFocusedItem("rejectAndMove")],
  [["C"], "Clear the decision", () => panel.onFocusedItem("clear")],
  [["S"], "Star as a major topic", () => panel.onFocusedItem("star")],
  [["Q"], "Change the qualifiers", () => panel.onFocusedItem("qualify")],
  [["I"], "Show evidence and tree", () => panel.onFocusedItem("expand")],
  [["/"], "Add a heading", panel.add],
  [["Shift+A"], "Accept the rest in view", panel.acceptRest],
  [["T"], "Go to publication types", panel.focusTypes],
  [["["], "Lower the threshold", () => panel.nudgeThreshold(-0.05)],
  [["]"], "Raise the threshold", () => panel.nudgeThreshold(0.05)],
  [["U", "Ctrl+Z"], "Undo", undoLast],
  [["F"], "Finish, and go on", finish],
  [["N"], "Next record", () => step(1)],
  [["P"], "Previous record", () => step(-1)],
  [["G"], "Find a record", findRecord],
  [["E"], "Export", exportFile],
  [["?"], "This list", showHelp],
];

// A key that is held down may move, but not decide.
const REPEATABLE = new Set("↓ ↑ J K [ ] N P".split(" "));
const ARROWS = { ArrowDown: "↓", ArrowUp: "↑" };

function nameOf(event) {
  const name = ARROWS[event.key] ?? event.key.toUpperCase();
  if (!/^[A-Z↓↑]$/.test(name)) {
    // Many layouts need AltGr or Option for brackets, and Windows reports AltGr as Ctrl+Alt.
    return event.metaKey || (event.ctrlKey && !event.altKey) ? null : name;
  }
  if (event.altKey) return null;
  return `${event.ctrlKey || event.metaKey ? "Ctrl+" : ""}${event.shiftKey ? "Shift+" : ""}${name}`;
}

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if ($("record").hidden || event.defaultPrevented || document.querySelector("dialog[open]")) return;
  if (target.matches("select, #queue-q") || (key in ARROWS && target.matches("input, #text"))) return;
  if (isBusy()) return;
  const [, , action] = KEYS.find(([names]) => names.includes(nameOf(event))) ?? [];
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || REPEATABLE.has(nameOf(event))) action();
});

$("keys").append(
  ...KEYS.map(([names, what]) =>
    h(
      "div",
      {},
      h("dt", {}, what),
      h(
        "dd",
        {},
        names.map((name) => h("kbd", {}, name)),
      ),
    ),
  ),
);
$("show-keys").onclick = showHelp;
