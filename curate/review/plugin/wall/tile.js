// One sample on the wall.

import { h } from "./dom.js";
import { classWithId, state } from "./state.js";
import { clock, FLAWS, percent, STATES } from "./words.js";

export const colourOf = (classId) => ({ "--class": classWithId(classId)?.colour ?? "transparent" });
export const colourNamed = (name) => colourOf(state.classes.find((each) => each.name === name)?.id);

/** Off the wall, a clip loops by sliding its filmstrip behind a window one frame wide. */
export const clip = (src) => h(".clip", null, h("img", { src, alt: "", draggable: "false", decoding: "sync" }));

export function caption(tile) {
  const name = classWithId(tile.class)?.name ?? STATES[tile.state].word;
  const sign = tile.saving ? "…" : STATES[tile.state].sign;
  const properties = { "data-state": tile.state, style: colourOf(tile.class) };
  return h(".caption", properties, h("span.name", null, name), h("span.sign", null, sign));
}

const opinion = (name, text, confidence, selector = ".opinion") =>
  h(selector, { style: colourNamed(name) }, text && h("span.name", null, text), confidence && percent(confidence));

/** What the audit, a run or a proposal says, where that adds to the label. */
function opinions({ verdict, rival, proposal, confidence, likely, ...tile }) {
  // The audit's doubt comes first, since a run has learned the wrong labels of its train.
  const suspected = likely !== tile.class && classWithId(likely)?.name;
  if (suspected) return opinion(suspected, `${suspected}?`);
  if (verdict) {
    const { predicted } = verdict;
    const other = rival && opinion(rival.predicted, `vs ${rival.predicted}`, rival.confidence, ".opinion.rival");
    return [opinion(predicted, `→ ${predicted}`, verdict.confidence), other];
  }
  const name = classWithId(proposal)?.name;
  if (proposal !== tile.class) return name && opinion(name, `${name}?`, confidence);
  return tile.state === "proposed" && opinion(name, "", confidence);
}

export function marks(tile) {
  const warning = tile.retired ? "replaced" : tile.flaws;
  return [opinions(tile), warning && h(".warning", null, warning), caption(tile)];
}

export function describe(tile) {
  const label = [classWithId(tile.class)?.name, STATES[tile.state].word].filter(Boolean).join(", ");
  const verdict = tile.verdict && `Labelled ${tile.verdict.label} in the version, predicted ${tile.verdict.predicted}`;
  const rival = tile.rival && `${state.opening.against} predicted ${tile.rival.predicted}`;
  const flaws = tile.flaws.split(" ").map((flaw) => FLAWS[flaw]);
  return [label, `${tile.video}, track ${tile.track}, ${clock(tile.start_s)}`, verdict, rival, ...flaws]
    .filter(Boolean)
    .join("\n");
}
