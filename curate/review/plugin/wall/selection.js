// The cursor and the selection. After the last tile the cursor rests on no tile, ready for the page to be accepted.

import { call } from "./server.js";
import { changed, notify, state } from "./state.js";
import { counted } from "./words.js";

let anchor = 0;

export const tileAtCursor = () => state.tiles[state.cursor];

const idsBetween = (one, other) =>
  state.tiles.slice(Math.min(one, other), Math.max(one, other) + 1).map((tile) => tile.id);

export function moveTo(cursor, { extend = false } = {}) {
  if (!extend) anchor = cursor;
  else if (state.selected.size <= 1) anchor = Math.min(state.cursor, state.tiles.length - 1);
  changed({ cursor, selected: new Set(idsBetween(anchor, cursor)) });
}

export function moveBy(step, options) {
  moveTo(Math.max(0, Math.min(state.tiles.length - 1, state.cursor + step)), options);
}

export function toggle(cursor) {
  const selected = new Set(state.selected);
  const { id } = state.tiles[cursor];
  if (!selected.delete(id)) selected.add(id);
  anchor = cursor;
  changed({ cursor, selected });
}

export function movePastSelection() {
  moveTo(state.tiles.findLastIndex((tile) => state.selected.has(tile.id)) + 1);
}

export const selectPage = () => changed({ selected: new Set(state.tiles.map((tile) => tile.id)) });

/** It takes in the samples that are not on this page, too. */
export async function selectRestOfTrack() {
  const tile = tileAtCursor();
  if (!tile) return;
  try {
    const { ids } = await call("track", { sample_id: tile.id });
    if (tileAtCursor()?.id !== tile.id) return;
    const elsewhere = ids.filter((id) => !state.tiles.some((each) => each.id === id)).length;
    changed({ selected: new Set([tile.id, ...ids]) });
    if (elsewhere) notify(`Selected ${counted(ids.length, "sample")} of this track, ${elsewhere} not on this page.`);
  } catch (error) {
    notify(error.message);
  }
}
