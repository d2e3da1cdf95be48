// The wall follows FiftyOne's view, filters and plot selection, and FiftyOne's view follows the wall's pick.

import { narrow } from "./paging.js";
import { changed, state, subscribe } from "./state.js";

// The stages that stand for picks. They are in FiftyOne's view because the wall put them there.
const ours = new Set();
const contentOf = (stages) => JSON.stringify(stages.map((stage) => stage.kwargs));

let fiftyone = null;
let pickMirrored = null;
let last = { stages: "[]", filters: "{}", extended: "{}", holdsPick: false };

function mirrorPick() {
  // FiftyOne holds the page for half a second as it takes a view, so the wall shows its samples first.
  if (!fiftyone || state.narrowing || (state.pick?.selection ?? null) === pickMirrored) return;
  pickMirrored = state.pick?.selection ?? null;
  if (state.pick) ours.add(contentOf(state.pick.stages));
  if (state.pick || last.holdsPick)
    fiftyone.setView([...(state.pick?.stages ?? []), ...(state.view?.asked.stages ?? [])]);
}

subscribe(mirrorPick);

export function report(view, controls) {
  fiftyone = controls;
  const stages = view.stages.filter((stage) => !ours.has(contentOf([stage])));
  const extended = JSON.parse(JSON.stringify(view.extended));
  const before = last;
  last = {
    stages: contentOf(stages),
    filters: JSON.stringify(view.filters),
    extended: JSON.stringify(extended),
    holdsPick: stages.length < view.stages.length,
  };
  const chosenAnew = last.stages !== before.stages || last.extended !== before.extended;
  const pickDropped =
    state.pick && !last.holdsPick && (before.holdsPick || (last.stages !== before.stages && stages.length));
  if (pickDropped) pickMirrored = state.pick.selection;
  if (chosenAnew || pickDropped || last.filters !== before.filters) {
    const narrowed = stages.length || last.filters !== "{}" || last.extended !== "{}";
    const asked = { view: narrowed ? { stages, filters: view.filters, extended } : null };
    if (narrowed || state.view || pickDropped) narrow(pickDropped ? { ...asked, pick: null } : asked, !chosenAnew);
  }
  mirrorPick();
}

export const reportSidebar = (shown, show) => changed({ sidebar: { shown, toggle: () => show(!shown) } });

export function clearView() {
  fiftyone.clearFilters();
  fiftyone.clearPlotSelection();
  if (last.stages !== "[]") fiftyone.setView(state.pick?.stages ?? []);
}
