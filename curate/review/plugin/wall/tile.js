// One sample on the wall.

import { h } from "./dom.js";
import { classWithId, state } from "./state.js";
import { clock, FLAWS, percent, STATES } from "./words.js";

export const colourOf = (classId) => ({ "--class": classWithId(classId)?.colour ?? "transparent" });

/** Off the wall, a clip loops by sliding its filmstrip behind a window one frame wide. */
export const clip = (src) => h(".clip", null, h("img", { src, alt: "", draggable: "false", decoding: "sync" }));

export function caption(tile) {
  const name = classWithId(tile.class)?.name ?? STATES[tile.state].word;
  const sign = tile.saving ? "…" : STATES[tile.state].sign;
  const properties = { "data-state": tile.state, style: colourOf(tile.class) };
  return h(".caption", properties, h("span.name", null, name), h("span.sign", null, sign));
}

/** What a run or a proposal says, where that adds to the label. */
function opinion(tile) {
  if (tile.verdict) {
    const { predicted, confidence } = tile.verdict;
    const style = colourOf(state.classes.find((each) => each.name === predicted)?.id);
    return h(".opinion", { style }, h("span.name", null, `→ ${predicted}`), percent(confidence));
  }
  const proposed = classWithId(tile.proposal);
  if (!proposed || (tile.proposal === tile.class && tile.state !== "proposed")) return null;
  return h(
    ".opinion",
    { style: colourOf(proposed.id) },
    h("span.name", null, `${proposed.name}?`),
    percent(tile.confidence),
  );
}

export function marks(tile) {
  const warning = tile.retired ? "replaced" : tile.flaws;
  return [opinion(tile), warning && h(".warning", null, warning), caption(tile)];
}

export function describe(tile) {
  const label = [classWithId(tile.class)?.name, STATES[tile.state].word].filter(Boolean).join(", ");
  const verdict = tile.verdict && `Labelled ${tile.verdict.label} in the version, predicted ${tile.verdict.predicted}`;
  const flaws = tile.flaws.split(" ").map((flaw) => FLAWS[flaw]);
  return [label, `${tile.video}, track ${tile.track}, ${clock(tile.start_s)}`, verdict, ...flaws]
    .filter(Boolean)
    .join("\n");
}
