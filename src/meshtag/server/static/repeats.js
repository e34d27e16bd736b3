// A double click or a held key counts once. By its second half a dialog may have opened or closed, or another view
// come, so it would act on something that the user has not seen. A control with `data-repeats` is exempt.

const controlAt = ({ target }) => target.closest("button, a, label, summary, li") ?? target;

let first;

function drop(event) {
  event.preventDefault();
  event.stopPropagation();
}

function onPress(event) {
  if (event.detail < 2) first = controlAt(event);
  else if (controlAt(event) !== first) drop(event); // It would take the focus from a dialog's field.
}

function onClick(event) {
  if (event.detail > 1 && !(controlAt(event) === first && first.matches("[data-repeats]"))) drop(event);
}

function onKey(event) {
  if (event.repeat && event.key === "Enter" && !event.target.matches("textarea, [data-repeats]")) drop(event);
}

addEventListener("mousedown", onPress, true);
addEventListener("click", onClick, true);
addEventListener("keydown", onKey, true);
