// Why the run gave one sample its class: its probabilities, where it looked, its belief, and what it trained on.

import { chart } from "./chart.js";
import { COMMANDS, performInDialog } from "./commands.js";
import { openDialog } from "./dialog.js";
import { button, h } from "./dom.js";
import { filmstripUrl } from "./filmstrips.js";
import { decisionButtons } from "./label-bar.js";
import { asShown, labelSamples, reverse } from "./labelling.js";
import { moveBy, tileAtCursor } from "./selection.js";
import { call } from "./server.js";
import { changed, state } from "./state.js";
import { clip, colourNamed, marks } from "./tile.js";
import { percent } from "./words.js";

const BARS = 6;
const LINES = 4;
const KEPT = 200;

/** Gives a function of a sample's id, which returns the call's answer or `{ error }` once there is one. */
function remembered(name) {
  const answers = new Map();
  let asking = false;
  return (id) => {
    // One at a time, so that a reviewer who steps on quickly waits only for the sample in sight.
    if (!answers.has(id) && !asking) {
      asking = true;
      call(name, { sample_id: id })
        .catch((error) => ({ error: error.message }))
        .then((answer) => {
          asking = false;
          answers.set(id, answer);
          if (answers.size > KEPT) answers.delete(answers.keys().next().value);
          changed();
        });
    }
    return answers.get(id);
  };
}

function bars(probabilities) {
  const bar = ({ name, value }) =>
    h(
      ".probability",
      { style: colourNamed(name) },
      h("span.name", null, name),
      h(".meter", null, h("span.reviewed", { style: { width: `${100 * value}%` } })),
      h("span", null, percent(value)),
    );
  return probabilities
    .toSorted((one, other) => other.value - one.value)
    .slice(0, BARS)
    .map(bar);
}

/** The prediction, the label, and the others that it ever believed most. */
function beliefChart(belief, { label, predicted }) {
  const rank = ({ name, value }) => (name === predicted ? 3 : name === label ? 2 : Math.max(...value));
  const series = belief
    .toSorted((one, other) => rank(other) - rank(one))
    .slice(0, LINES)
    .map(({ name, value }) => ({ name, values: value, colour: colourNamed(name)["--class"] }));
  return chart(series, { top: 1, format: percent });
}

function neighbours({ name, value }) {
  const neighbour = ({ id, similarity }) =>
    h(
      ".tile.copy",
      { "data-key": id, title: "How alike the model finds them, from -1 to 1" },
      clip(filmstripUrl(id)),
      h(".caption", null, similarity.toFixed(2)),
    );
  return h(
    "div",
    null,
    h("h3.swatch", { style: colourNamed(name) }, `Nearest ${name} samples in train`),
    h(".neighbours", null, value.map(neighbour)),
  );
}

function evidence(found, tile) {
  if (!found) return h("p.faint", null, "Running the model. The first sample takes longest, while it loads…");
  if (found.error) return h("p.error", null, found.error);
  const { predicted } = tile.verdict;
  return [
    h("h3", null, found.heat ? `Where it saw ${predicted} (Grad-CAM)` : "This model cannot show where it looked"),
    h("img.strip", { src: found.heat ?? filmstripUrl(tile.id), alt: "The ten frames" }),
    h("h3", null, "Its belief, had the action stopped at each frame"),
    beliefChart(found.belief, tile.verdict),
    h(".pair", null, found.nearest.map(neighbours)),
  ];
}

export function openWhy() {
  if (!state.tiles.length) return;
  moveBy(0);
  const [probabilitiesOf, explanationOf] = ["probabilities", "explanation"].map(remembered);
  const decide = (decision, via) => labelSamples([tileAtCursor().id], decision, via);
  const step = (by, sign, name) => button("", { onclick: () => moveBy(by), "aria-label": name }, sign);
  const draw = () => {
    if (!tileAtCursor()) return null;
    const tile = asShown(tileAtCursor());
    const answer = probabilitiesOf(tile.id);
    const large = h(".tile", { "data-key": tile.id }, clip(filmstripUrl(tile.id)), h(".marks", null, marks(tile)));
    return [
      h(
        ".why-top",
        null,
        h("section", null, large, answer?.error ? h("p.faint", null, answer.error) : bars(answer?.probabilities ?? [])),
        h("section", null, tile.verdict && evidence(explanationOf(tile.id), tile)),
      ),
      h(
        ".bar.label-bar",
        null,
        decisionButtons(decide),
        h(".row", null, step(-1, "‹", "Previous"), step(1, "›", "Next")),
      ),
    ];
  };
  const title = () => {
    const { verdict, video } = tileAtCursor() ?? {};
    return [verdict && `Labelled ${verdict.label}, predicted ${verdict.predicted}`, h("span.faint", null, video)];
  };
  const onKey = (event, typing) => {
    const actions = new Map([
      ...[COMMANDS.left, COMMANDS.up].map((each) => [each, () => moveBy(-1)]),
      ...[COMMANDS.right, COMMANDS.down].map((each) => [each, () => moveBy(1)]),
      [COMMANDS.why, dialog.close],
      [COMMANDS.undo, () => reverse("undo")],
      [COMMANDS.redo, () => reverse("redo")],
    ]);
    return !typing && performInDialog(event, actions, decide);
  };
  const dialog = openDialog({ name: "why", title, draw, onKey });
}
