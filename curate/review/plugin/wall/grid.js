// The page of tiles, sized so that all of it is in sight.

import { button, drag, h, morph } from "./dom.js";
import { canvas, filmstripUrl, project } from "./filmstrips.js";
import { asShown } from "./labelling.js";
import { firstQueueWithWork, openQueue } from "./paging.js";
import { moveTo, toggle } from "./selection.js";
import { currentQueue, state } from "./state.js";
import { describe, marks } from "./tile.js";
import { counted } from "./words.js";

// In pixels, as in styles/tiles.css.
const GAP = 6;
const CAPTION = 18;
const SHAPE = 200 / 145;
const WIDEST = 290;

const grid = h(".grid", { role: "listbox", "aria-label": "Samples", "aria-multiselectable": "true" });
export const screen = h(".screen", null, canvas, grid);

let cells = new Map();
let columnCount = 1;
let pageDrawn = null;
let room = { width: 0, height: 0 };

function fit() {
  const count = grid.querySelectorAll(".tile").length;
  let best = { columns: 1, width: 1 };
  for (let columns = 1; columns <= count; columns++) {
    const rows = Math.ceil(count / columns);
    const across = (room.width - GAP * (columns - 1)) / columns;
    const down = ((room.height - GAP * (rows - 1)) / rows - CAPTION) / SHAPE;
    const width = Math.floor(Math.min(across, down, WIDEST));
    if (width >= best.width) best = { columns, width };
  }
  columnCount = best.columns;
  grid.style.setProperty("--columns", best.columns);
  grid.style.setProperty("--tile", `${best.width}px`);
  project([...grid.querySelectorAll(".clip")]);
}

new ResizeObserver(([{ contentRect }]) => {
  if (!contentRect.width) return;
  room = contentRect;
  fit();
}).observe(grid);

const placeOf = (event) => state.tiles.findIndex((tile) => tile.id === event.target.closest?.(".tile")?.dataset.id);

grid.onpointerdown = (event) => {
  const place = placeOf(event);
  if (place < 0 || event.button) return;
  if (event.ctrlKey || event.metaKey) return toggle(place);
  moveTo(place, { extend: event.shiftKey });
  drag((moved) => ![-1, state.cursor].includes(placeOf(moved)) && moveTo(placeOf(moved), { extend: true }));
};

/** How many samples on is the one in the row above (-1) or below (1). A copy stands for its parent. */
export function stepToRow(direction) {
  const places = state.tiles.flatMap((tile, place) => Array(1 + tile.copies).fill(place));
  const from = state.cursor < state.tiles.length ? places.indexOf(state.cursor) : places.length;
  const to = Math.max(0, Math.min(places.length - 1, from + direction * columnCount));
  return places[to] - state.cursor || direction;
}

export const isVisible = (sampleId) => Boolean(cells.get(sampleId)?.element.querySelector("[data-fate=playing]"));

const clip = (url) => h(".clip", { "data-url": url });

function newCell(tile) {
  const labels = h(".marks");
  const element = h(".tile", { role: "option", "data-id": tile.id }, clip(filmstripUrl(tile.id)), labels);
  return { element, labels, drawn: "" };
}

/** A version's augmented copies follow their parent, and cannot be labelled apart from it. */
function copiesOf(tile) {
  return Array.from({ length: tile.copies }, (_, index) => {
    const source = clip(`/curate/copies/${tile.id}/${index}.jpg?${state.opening.version}`);
    return h(".tile.copy", { title: "An augmented copy" }, source, h(".caption", null, `copy ${index + 1}`));
  });
}

function endOfQueue() {
  const queue = currentQueue();
  if (state.turning || !queue) return null;
  const next = state.queues.find((each) => each.name === firstQueueWithWork() && each !== queue);
  const all = state.queues.find((each) => each.name === "all");
  if (!all.samples) {
    const narrowed = state.pick || state.view;
    const hint = narrowed
      ? "Clear the filter above to see the rest."
      : "They appear here as `curate ingest` makes them.";
    return h(".empty", null, h("h2", null, narrowed ? "No sample matches" : "No samples yet"), h("p", null, hint));
  }
  return h(
    ".empty",
    null,
    h("h2", null, state.at > 0 ? `End of “${queue.title}”` : `Nothing in “${queue.title}”`),
    queue.left > 0 && h("p", null, `You passed over ${counted(queue.left, "sample")}.`),
    queue.samples > 0 && button("", { onclick: () => openQueue(queue.name) }, "Start again"),
    next && button(".primary", { onclick: () => openQueue(next.name) }, `Go on to “${next.title}”`),
  );
}

export function drawGrid() {
  const page = state.tiles.map((tile) => tile.id).join();
  const turned = page !== pageDrawn;
  if (turned) {
    pageDrawn = page;
    cells = new Map(state.tiles.map((tile) => [tile.id, newCell(tile)]));
    grid.replaceChildren(...state.tiles.flatMap((tile) => [cells.get(tile.id).element, ...copiesOf(tile)]));
  }
  if (!page) morph(grid, endOfQueue());
  const names = state.classes.map((each) => each.name).join();
  state.tiles.map(asShown).forEach((tile, place) => {
    const cell = cells.get(tile.id);
    const [selected, current] = [state.selected.has(tile.id), place === state.cursor];
    const drawn = JSON.stringify([{ ...tile, revision: 0 }, selected, current, names]);
    if (drawn === cell.drawn) return;
    cell.drawn = drawn;
    Object.assign(cell.element, { title: describe(tile), ariaSelected: selected, ariaCurrent: current });
    Object.assign(cell.element.dataset, { state: tile.state, saved: !tile.saving });
    morph(cell.labels, marks(tile));
  });
  if (turned) fit();
}
