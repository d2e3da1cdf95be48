// A run's confusion matrix. A click on a cell puts exactly those samples on the wall.

import { button, h } from "./dom.js";
import { narrow } from "./paging.js";
import { state } from "./state.js";
import { number } from "./words.js";

const SPLITS = ["train", "val", "test"];

// It stays in sight after its pick is cleared, so that another cell can be chosen.
let last = null;

export function matrix() {
  last = state.pick ?? last;
  if (!last) return button("", { onclick: () => narrow({ pick: state.opening.pick }) }, "Show the run's mistakes");
  const { classes, rows } = last.confusion;
  const { split } = last.asked;
  const chosen = state.pick?.asked.cell;
  const choose = (changes) => () => narrow({ pick: { ...last.asked, ...changes }, view: null });

  const cell = (label, predicted, count, total) =>
    button(
      label === predicted ? ".cell.right" : ".cell",
      {
        onclick: choose({ cell: [label, predicted] }),
        style: { "--share": count ? 0.15 + (0.6 * count) / total : 0 },
        "aria-label": `${label} → ${predicted}`,
        "aria-pressed": String(chosen?.[0] === label && chosen[1] === predicted),
        title: `Labelled ${label}, predicted ${predicted}`,
      },
      count ? number(count) : "·",
    );
  const row = (label, index) => {
    const total = rows[index].reduce((sum, count) => sum + count, 0);
    const cells = classes.map((predicted, column) => h("td", null, cell(label, predicted, rows[index][column], total)));
    return h("tr", null, h("th", { scope: "row", title: label }, label), cells);
  };
  const splitButton = (name) =>
    button(".tab", { onclick: choose({ split: name }), "aria-pressed": String(name === split) }, name);
  const head = classes.map((name) => h("th", { scope: "col", title: name }, h("span", null, name)));
  return [
    h("h3", null, `Run ${state.opening.run}`),
    h(".tabs", null, SPLITS.map(splitButton)),
    h("table.matrix", null, h("tr", null, h("td"), head), classes.map(row)),
    h("p.faint", null, "Rows are the version's labels, which never change. Columns are the run's predictions."),
    button("", { onclick: choose({ cell: null }) }, "All mistakes"),
    split === "test" &&
      h("p.caution", null, "Correcting only a model's mistakes on test raises its score by construction."),
  ];
}
