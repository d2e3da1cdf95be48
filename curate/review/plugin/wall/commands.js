// Everything that a key can do on the wall. The buttons and the help are drawn from this table too.

import { showSimilar } from "./assist.js";
import { toggleDrawer } from "./drawer.js";
import { isVisible, stepToRow } from "./grid.js";
import { openHelp } from "./help.js";
import { acceptPage, labelSelection, reverse } from "./labelling.js";
import { openLook, openLookWith } from "./look.js";
import { nextPage, previousPage, resize } from "./paging.js";
import { openPicker } from "./picker.js";
import { moveBy, moveTo, selectPage, selectRestOfTrack } from "./selection.js";
import { changed, state } from "./state.js";
import { kept } from "./storage.js";
import { openWhy } from "./why.js";

export const SPEEDS = [0.25, 0.5, 1, 2];

function changeSpeed(step) {
  const speed = SPEEDS[SPEEDS.indexOf(state.speed) + step] ?? state.speed;
  kept.set("speed", speed);
  changed({ speed });
}

const move = (step) => (event) => moveBy(step(), { extend: event.shiftKey });

// A class's own key comes before these, so each has a key that a class is unlikely to take.
// `decision` marks those that label. Only those with `repeats` act again while their key is held.
export const COMMANDS = {
  left: { keys: ["ArrowLeft"], repeats: true, run: move(() => -1) },
  right: { keys: ["ArrowRight"], repeats: true, run: move(() => 1) },
  up: { keys: ["ArrowUp"], repeats: true, run: move(() => stepToRow(-1)) },
  down: { keys: ["ArrowDown"], repeats: true, run: move(() => stepToRow(1)) },
  deselect: {
    keys: ["Escape"],
    run: () => (state.selected.size > 1 ? moveTo(state.cursor) : changed({ drawer: null })),
  },
  reject: { keys: ["x", "Delete", "Backspace"], help: "Reject: the crop is unusable", decision: "rejected" },
  unsure: { keys: ["u", ";"], help: "Set aside as not sure", decision: "unsure" },
  pick: { keys: ["/"], help: "Type a class's name", run: () => openPicker(labelSelection) },
  accept: {
    keys: ["Enter"],
    help: "Accept the rest of the page as shown, and turn it",
    run: () => acceptPage(isVisible),
  },
  next: { keys: ["]", "PageDown"], help: "Next page, accepting nothing", run: nextPage },
  previous: { keys: ["[", "PageUp"], help: "Previous page", run: previousPage },
  undo: { keys: ["z", "Ctrl+z"], help: "Undo", always: true, run: () => reverse("undo") },
  redo: { keys: ["y", "Ctrl+y", "Ctrl+Shift+z"], help: "Redo", always: true, run: () => reverse("redo") },
  track: { keys: ["t", "End"], help: "Select the rest of the track", run: selectRestOfTrack },
  all: { keys: ["Ctrl+a"], help: "Select the page", run: selectPage },
  look: { keys: [" "], help: "A closer look", run: openLook },
  skeleton: { keys: ["s"], help: "A closer look with the skeleton", run: () => openLookWith("skeleton") },
  flow: { keys: ["f"], help: "A closer look with the optical flow", run: () => openLookWith("flow") },
  why: { keys: ["w"], help: "Why the run gave this sample its class", needsRun: true, run: openWhy },
  larger: { keys: ["+", "="], help: "Larger tiles", run: () => resize(-1) },
  smaller: { keys: ["-"], help: "Smaller tiles", run: () => resize(1) },
  faster: { keys: [">"], help: "Faster", run: () => changeSpeed(1) },
  slower: { keys: ["<"], help: "Slower", run: () => changeSpeed(-1) },
  balance: { keys: ["b"], help: "The balance of the classes", run: () => toggleDrawer("balance") },
  assist: { keys: ["a"], help: "Proposals, search and the audit", run: () => toggleDrawer("assist") },
  similar: { keys: ["m"], help: "More samples like the selected", run: showSimilar },
  help: { keys: ["?"], help: "These keys", run: openHelp },
};

const KEY_NAMES = { " ": "Space", Delete: "Del", PageDown: "PgDn", PageUp: "PgUp" };

const classWithKey = (key) => state.classes.find((each) => each.key && each.key.toLowerCase() === key.toLowerCase());

/** A command's keys as they are written on a keyboard, less those that classes have taken. */
export const keysOf = (command) => command.keys.filter((key) => !classWithKey(key)).map((key) => KEY_NAMES[key] ?? key);

export const usableCommands = () => Object.values(COMMANDS).filter((command) => state.opening.run || !command.needsRun);

export function commandFor(event) {
  if (event.altKey && !event.getModifierState("AltGraph")) return undefined;
  let key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if ((event.ctrlKey && !event.altKey) || event.metaKey) key = `Ctrl+${event.shiftKey ? "Shift+" : ""}${key}`;
  // On some layouts, such as the French, the row of digits types other signs unless Shift is held.
  const digit = key.length === 1 && !event.shiftKey && event.code.match(/^Digit(\d)$/)?.[1];
  const action = classWithKey(key) ?? (digit && classWithKey(digit));
  return action ? { decision: action.id } : usableCommands().find((command) => command.keys.includes(key));
}

/** In a dialog, `actions` say what commands do there, and `decide` takes the labels. Returns whether the key was used. */
export function performInDialog(event, actions, decide) {
  const command = commandFor(event);
  if (!command) return false;
  const pick = command === COMMANDS.pick && (() => openPicker(decide));
  const action = "decision" in command ? () => decide(command.decision, "key") : pick || actions.get(command);
  if (action && (!event.repeat || command.repeats)) action();
  return Boolean(action);
}

let selectingTrack = null;

/** While a page is turning, most commands would act on samples that the reviewer has not seen. */
export function perform(command, event) {
  if (state.turning && !command.always) return;
  // A key that follows the track's key at once is meant for the whole track, which the server has yet to name.
  if (selectingTrack) selectingTrack.then(() => perform(command, event));
  else if (command === COMMANDS.track) selectingTrack = command.run().then(() => (selectingTrack = null));
  else if ("decision" in command) labelSelection(command.decision, event.type === "keydown" ? "key" : "mouse");
  else command.run(event);
}
