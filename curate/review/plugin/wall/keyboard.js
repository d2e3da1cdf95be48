// Keys go to the wall while it is on screen, before FiftyOne's own shortcuts see them.

import { commandFor, perform } from "./commands.js";
import { topDialog } from "./dialog.js";

// A button that was clicked keeps the focus, but only one that was reached with Tab should take Enter and Space.
let tabbing = false;

function belongsToControl({ target, key }) {
  if (target.closest?.("input:not([type=checkbox], [type=radio]), textarea, select, [contenteditable]")) return true;
  return ["Enter", " "].includes(key) && tabbing && Boolean(target.matches?.("button, input, a"));
}

/** False while FiftyOne shows another tab, or has a dialog or a sample of its own in front. */
function inFront(wall) {
  const { left, top, width, height } = wall.getBoundingClientRect();
  return width > 0 && wall.contains(document.elementFromPoint(left + width / 2, top + height / 2));
}

export function listenToKeys(wall) {
  // A click on the wall takes the keys back from a field in FiftyOne's sidebar.
  wall.addEventListener("pointerdown", () => !wall.contains(document.activeElement) && document.activeElement?.blur());
  const onKey = (event) => {
    tabbing ||= event.key === "Tab";
    const dialog = topDialog();
    if (dialog) {
      event.stopImmediatePropagation();
      if (dialog.onKey?.(event, belongsToControl(event))) event.preventDefault();
      return;
    }
    const command = !belongsToControl(event) && commandFor(event);
    if (!command || !inFront(wall)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    tabbing = false;
    document.activeElement?.blur();
    if (!event.repeat || command.repeats) perform(command, event);
  };
  window.addEventListener("pointerdown", () => (tabbing = false), { capture: true });
  window.addEventListener("keydown", onKey, { capture: true });
}
