// The bar below the tiles: a button for each key.

import { COMMANDS, keysOf, perform } from "./commands.js";
import { button, h } from "./dom.js";
import { acceptable, labelSelection } from "./labelling.js";
import { openPicker } from "./picker.js";
import { state } from "./state.js";
import { colourOf } from "./tile.js";

// With more classes than this, only those with a key get a button.
const BUTTONS = 10;

export const keyOf = (command) =>
  keysOf(command)
    .slice(0, 1)
    .map((key) => h("kbd", null, key));

export function decisionButtons(decide) {
  const many = state.classes.length > BUTTONS;
  const classButton = ({ id, key, name, description }) =>
    button(
      ".class",
      { style: colourOf(id), title: description, onclick: () => decide(id, "mouse") },
      key && h("kbd", null, key),
      h("span.name", null, name),
    );
  const other = (command, text) =>
    button("", { title: command.help, onclick: () => decide(command.decision, "mouse") }, keyOf(command), text);
  return h(
    ".decisions",
    null,
    state.classes.filter((each) => each.key || !many).map(classButton),
    many && button("", { onclick: () => openPicker(decide) }, keyOf(COMMANDS.pick), "More…"),
    other(COMMANDS.reject, "Reject"),
    other(COMMANDS.unsure, "Not sure"),
  );
}

function commandButton(classes, command, content, disabled) {
  const title = `${command.help} (${keysOf(command).join(" or ")})`;
  return button(classes, { title, disabled, onclick: (event) => perform(command, event) }, content);
}

export function labelBar() {
  const empty = !state.tiles.length;
  const count = acceptable().length;
  return [
    decisionButtons((decision, via) => state.turning || labelSelection(decision, via)),
    h(
      ".actions",
      null,
      commandButton(".quiet", COMMANDS.track, "Track", empty),
      commandButton(".quiet", COMMANDS.look, "Look", empty),
      commandButton(".quiet", COMMANDS.undo, "Undo"),
      commandButton(".quiet", COMMANDS.redo, "Redo"),
      h(
        "span.stepper",
        null,
        commandButton(".quiet", COMMANDS.previous, "‹", state.at <= 0),
        h("span.page-number", null, empty ? "End" : `Page ${state.at + 1}`),
        commandButton(".quiet", COMMANDS.next, "›", empty),
      ),
      commandButton(
        ".primary.accept",
        COMMANDS.accept,
        [count ? `Accept ${count}` : "Next page", h("kbd", null, "Enter")],
        empty,
      ),
    ),
  ];
}
