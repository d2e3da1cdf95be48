// Choosing a class by typing part of its name, for projects with more classes than keys.

import { openDialog } from "./dialog.js";
import { button, h } from "./dom.js";
import { changed, state } from "./state.js";
import { colourOf } from "./tile.js";

const SHOWN = 12;

function matching(typed) {
  const wanted = typed.trim().toLowerCase();
  const rank = ({ name }) => (name.toLowerCase() === wanted ? -1 : name.toLowerCase().indexOf(wanted));
  const found = state.classes.filter(({ name }) => name.toLowerCase().includes(wanted));
  return found.sort((one, other) => rank(one) - rank(other));
}

export function openPicker(decide) {
  let matches = matching("");
  let place = 0;
  const choose = (action, via) => {
    dialog.close();
    decide(action.id, via);
  };
  const oninput = (event) => {
    [matches, place] = [matching(event.target.value), 0];
    changed();
  };
  const option = (action) =>
    button(
      ".option",
      { "aria-pressed": String(action === matches[place]), onclick: () => choose(action, "mouse") },
      h("b.swatch", { style: colourOf(action.id) }, action.name),
      h("span.faint", null, action.description),
    );
  const dialog = openDialog({
    name: "picker",
    title: "Label as",
    draw: () => [
      h("input", { autofocus: true, oninput, placeholder: "Type a class", "aria-label": "Class" }),
      matches
        .slice(Math.max(0, place + 1 - SHOWN))
        .slice(0, SHOWN)
        .map(option),
      !matches.length && h("p.faint", null, "No class has that in its name."),
    ],
    onKey({ key }) {
      const step = { ArrowDown: 1, ArrowUp: -1 }[key];
      if (step) place = Math.max(0, Math.min(matches.length - 1, place + step));
      if (key === "Enter" && matches[place]) choose(matches[place], "key");
      changed();
      return step || key === "Enter";
    },
  });
}
