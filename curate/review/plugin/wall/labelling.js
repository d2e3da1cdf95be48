// What a reviewer can decide. A decision is a class's id, "rejected" or "unsure".

import { submit, unsavedDecision } from "./outbox.js";
import { nextPage, reveal } from "./paging.js";
import { movePastSelection } from "./selection.js";
import { notify, state } from "./state.js";
import { counted } from "./words.js";

/** A tile with the decision that is still on its way to the catalog, if there is one. */
export function asShown(tile) {
  const decision = unsavedDecision(tile.id);
  if (decision === undefined) return tile;
  const label =
    typeof decision === "number" ? { class: decision, state: "reviewed" } : { class: null, state: decision };
  return { ...tile, ...label, saving: true };
}

// Reports count the labels that were changed with a model's prediction in sight.
const route = (via) => (state.opening.run ? "error view" : via);

export function labelSamples(ids, decision, via) {
  return submit({ action: "label", via: route(via), decisions: ids.map((id) => [id, decision]) });
}

export function labelSelection(decision, via) {
  if (!state.selected.size) return;
  labelSamples([...state.selected], decision, via);
  movePastSelection();
}

export const acceptable = () =>
  state.tiles.map(asShown).filter((tile) => ["imported", "proposed"].includes(tile.state));

/** Confirms the labels that nobody has checked, except on a tile whose clip could not be seen. */
export function acceptPage(isVisible) {
  const tiles = acceptable().filter((tile) => isVisible(tile.id));
  const decisions = tiles.map((tile) => [tile.id, tile.class]);
  if (decisions.length) submit({ action: "accept", via: route("page accept"), decisions });
  nextPage();
}

export async function reverse(action) {
  const outcome = await submit({ action });
  if (outcome.refused) return;
  await reveal(outcome.changed);
  notify(`${action === "undo" ? "Undone" : "Redone"}: ${counted(outcome.count, "sample")} changed.`);
}
