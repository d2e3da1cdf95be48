// A run's confusion matrix. A click on a cell puts exactly those samples on the wall, and corrections move it.

import { COMMANDS } from "./commands.js";
import { keptCurrent } from "./current.js";
import { button, h } from "./dom.js";
import { keyOf } from "./label-bar.js";
import { narrow } from "./paging.js";
import { openResults } from "./results.js";
import { changed, state } from "./state.js";
import { counted, number, percent, points, SPLITS } from "./words.js";

const currentMatrix = keptCurrent("matrix");

// It stays in sight after its pick is cleared, so that another cell can be chosen.
let last = null;
let prefersCorrected = true;

const choose = (changes) => () => narrow({ pick: { ...last, ...changes }, view: null });

function table({ classes }, { rows }, corrected) {
  const chosen = state.pick?.asked.cell;
  const cell = (label, predicted, count, total) =>
    button(
      label === predicted ? ".cell.right" : ".cell",
      {
        onclick: choose({ cell: [label, predicted], only: null, corrected }),
        style: { "--share": count ? 0.15 + (0.6 * count) / total : 0 },
        "aria-label": `${label} → ${predicted}`,
        "aria-pressed": String(chosen?.[0] === label && chosen[1] === predicted),
        title: `Labelled ${label}, predicted ${predicted}`,
      },
      count ? number(count) : "·",
    );
  const row = ([label, counts]) => {
    const total = counts.reduce((sum, count) => sum + count, 0);
    const cells = classes.map((predicted, column) => h("td", null, cell(label, predicted, counts[column], total)));
    return h("tr", null, h("th", { scope: "row", title: label }, label), cells);
  };
  const head = classes.map((name) => h("th", { scope: "col", title: name }, h("span", null, name)));
  return h(
    "table.matrix",
    null,
    h("tr", null, h("td.faint.corner-note", null, "predicted →", h("br"), "labelled ↓"), head),
    rows.map(row),
  );
}

function whichLabels({ relabelled, left_out }, corrected) {
  const flip = () => {
    prefersCorrected = !corrected;
    changed();
  };
  const changes = `${number(relabelled)} changed${left_out ? `, ${number(left_out)} taken out` : ""}`;
  return h(
    corrected ? "label.corrected.caution" : "label.corrected.faint",
    { "data-key": String(corrected), title: "The run's own scores always use the version's labels." },
    h("input", { type: "checkbox", checked: corrected, onchange: flip }),
    h("p", null, `${corrected ? "Using" : "Use"} corrected labels: ${changes}`),
  );
}

function comparison({ run, baseline, samples, split, gained, lost, interval, ...scores }) {
  if (!samples) return h("p.caution", null, `${run} shares no ${split} sample with ${baseline}.`);
  const [own, other] = [scores.balanced_accuracy, scores.baseline_balanced_accuracy];
  const side = (only, name, count) =>
    button(
      ".side",
      { onclick: choose({ only, cell: null }), "aria-pressed": String(state.pick?.asked.only === only) },
      h("span.name", null, `Only ${name} is right`),
      number(count),
    );
  const doubt = interval ? ` (${interval.map(points).join(" to ")})` : "";
  return [
    side("lost", baseline, lost),
    side("gained", run, gained),
    h(
      "p.faint",
      null,
      `${percent(own)} against ${percent(other)} on ${counted(samples, "shared sample")}: ${points(own - other)} points${doubt}.`,
    ),
  ];
}

export function matrix() {
  last = state.pick?.asked.split ? state.pick.asked : (last ?? state.opening.pick);
  const { split, cell } = last;
  const answer = currentMatrix({ split, cell });
  const splitButton = (name) =>
    button(".tab", { onclick: choose({ split: name }), "aria-pressed": String(name === split) }, name);
  const heading = [
    h(".row", null, h("h3.name", null, state.opening.run), button("", { onclick: openResults }, "Results")),
    h(
      ".row",
      null,
      h(".tabs", null, SPLITS.map(splitButton)),
      button(
        "",
        { onclick: COMMANDS.why.run, title: COMMANDS.why.help, disabled: !state.tiles.length },
        "Why",
        keyOf(COMMANDS.why),
      ),
    ),
  ];
  if (answer?.split !== split) return heading;
  const differs = answer.relabelled + answer.left_out > 0;
  const corrected = differs && prefersCorrected;
  const shown = corrected ? answer.corrected : answer.frozen;
  const account = String(answer.cell) === String(cell) ? answer.account : [];
  return [
    heading,
    answer.pairing && comparison(answer.pairing),
    differs && whichLabels(answer, corrected),
    table(answer, shown, corrected),
    h(
      ".row",
      null,
      h("p", null, shown.balanced_accuracy !== null && `Balanced: ${percent(shown.balanced_accuracy)}`),
      button("", { onclick: choose({ cell: null, only: null, corrected }) }, "All mistakes"),
    ),
    split === "test" &&
      h("p.caution", null, "Correcting only a model's mistakes on test raises its score by construction."),
    account.length > 0 &&
      h(
        ".account",
        null,
        h("h3", null, `${cell[0]} → ${cell[1]}`, differs && h("span.faint", null, " by the version's labels")),
        account.map((sentence) => h("p", null, sentence)),
      ),
  ];
}
