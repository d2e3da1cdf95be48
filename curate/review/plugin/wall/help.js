// The list of keys, with each class's description.

import { keysOf, usableCommands } from "./commands.js";
import { openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { state } from "./state.js";
import { caption, colourOf } from "./tile.js";
import { STATES } from "./words.js";

const SELECTING = [
  [["←", "→", "↑", "↓"], "Move"],
  [["Shift"], "With an arrow or a click: select a range. Dragging does too"],
  [["Ctrl"], "With a click: add one sample, or take it out"],
];

const row = (keys, ...text) =>
  h(
    "tr",
    null,
    h(
      "td",
      null,
      keys.map((key) => h("kbd", null, key)),
    ),
    h("td", null, text),
  );

function classRow({ id, key, name, description }) {
  return row(key ? [key] : [], h("b.swatch", { style: colourOf(id) }, name), h("p.faint", null, description));
}

function legend() {
  const example = (name) => caption({ state: name, class: state.classes[0].id });
  const entry = (name) => h("tr", null, h("td", null, example(name)), h("td", null, STATES[name].word));
  return h("table.legend", null, ["reviewed", "imported", "proposed"].map(entry));
}

export function openHelp() {
  const commands = usableCommands().filter((command) => command.help);
  const keys = [...SELECTING, ...commands.map((command) => [keysOf(command).slice(0, 2), command.help])];
  const dialog = openDialog({
    name: "help",
    title: "Keys",
    draw: () => [
      h(
        "section",
        null,
        h("h3", null, "Label and move on"),
        h("table", null, state.classes.map(classRow)),
        h("h3", null, "States"),
        legend(),
      ),
      h(
        "section",
        null,
        h("h3", null, "On the wall"),
        h(
          "table",
          null,
          keys.map((pair) => row(...pair)),
        ),
      ),
    ],
    onKey: (event) => event.key === "?" && dialog.close(),
  });
}
