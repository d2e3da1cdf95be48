// Moving through a queue. Only the reviewer's own action ever replaces a page that has samples on it.

import { filmstripUrl, load, preload, projected } from "./filmstrips.js";
import { callNarrowed, resolvePick, resolveView } from "./narrowing.js";
import { pulse } from "./pulse.js";
import { pause } from "./server.js";
import { changed, currentQueue, notify, state } from "./state.js";
import { kept, keptInTab } from "./storage.js";

export const SIZES = [6, 12, 24, 48, 72, 96];
const PAGES_REMEMBERED = 200;
// Decoding waits for a pause in the keys, which it would slow.
const PAUSE_MS = 400;

let latestTurn = 0;
// The teaching queue is chosen again after each label. This is its latest choice that is decoded, or nearly so.
let ready = [];
let [preparing, outdated, lastKey] = [false, false, 0];
window.addEventListener("keydown", () => (lastKey = performance.now()), { capture: true });

/** Show page `at` of `pages`, or the queue's next page if there is no such page yet. */
async function show(queue, pages, at, cursorId) {
  const turn = ++latestTurn;
  changed({ turning: true });
  try {
    const again = pages[at] ?? null;
    const answer = await callNarrowed("page", {
      queue,
      size: state.size,
      passed: pages.flat(),
      again,
      ready: pages.length ? ready : [],
    });
    const ids = answer.tiles.map((tile) => tile.id);
    await load(ids.map(filmstripUrl));
    if (turn !== latestTurn) return;
    const cursor = Math.max(0, ids.indexOf(cursorId));
    const seen = again || !ids.length ? pages : [...pages, ids];
    changed({ queue, pages: seen, at, cursor, tiles: answer.tiles, selected: new Set(ids.slice(cursor, cursor + 1)) });
    changed({ sharedWith: answer.shared_with });
    ready = queue === "teaching" ? answer.upcoming : [];
    rememberPlace();
    await projected();
    // After the new page is on screen, so that it delays nothing.
    requestAnimationFrame(() => setTimeout(() => preload(answer.upcoming.map(filmstripUrl))));
  } catch (error) {
    notify(error.message);
  } finally {
    if (turn === latestTurn) changed({ turning: false });
  }
}

/** Decode the teaching queue's newest choice behind the page, so that turning to it waits for nothing. */
export async function prepareNextPage(anythingChanged) {
  const { queue, size, pages, at } = state;
  outdated = queue === "teaching" && (outdated || anythingChanged);
  if (!outdated || preparing || state.turning || !pages[at] || performance.now() - lastKey < PAUSE_MS) return;
  const turn = latestTurn;
  [preparing, outdated] = [true, false];
  try {
    const { upcoming } = await callNarrowed("upcoming", { queue, size, passed: pages.flat() });
    if (turn === latestTurn) await preload([...ready, ...upcoming].map(filmstripUrl));
    if (turn === latestTurn) ready = upcoming;
  } catch {
    // The pulse reports a lost server.
  }
  preparing = false;
}

function rememberPlace() {
  const dropped = Math.max(0, state.at - PAGES_REMEMBERED);
  const { queue, pages, at, pick } = state;
  const place = {
    launch: state.opening.launch,
    queue,
    pages: pages.slice(dropped),
    at: at - dropped,
    pick: pick?.asked,
  };
  keptInTab.set("place", state.view ? null : place);
}

export function openQueue(queue) {
  if (!state.pick && !state.view && !state.queues.find((each) => each.name === queue)?.listed) kept.set("queue", queue);
  return show(queue, [], 0);
}

export const nextPage = () => show(state.queue, state.pages, Math.min(state.at + 1, state.pages.length));
export const previousPage = () => state.at > 0 && show(state.queue, state.pages, state.at - 1);

export function resize(step) {
  const size = SIZES[SIZES.indexOf(state.size) + step];
  if (!size) return;
  kept.set("size", size);
  changed({ size });
  show(state.queue, state.pages.slice(0, state.at), state.at);
}

/** Bring these samples on screen, and select them. */
export async function reveal(ids) {
  if (!ids.length) return;
  while (state.turning) await pause(20);
  if (!state.tiles.some((tile) => ids.includes(tile.id))) {
    const seenAt = state.pages.findLastIndex((page) => page.includes(ids[0]));
    if (seenAt >= 0) await show(state.queue, state.pages, seenAt);
    else await show(state.queue, state.pages.toSpliced(state.at, 0, ids.slice(0, state.size)), state.at);
  }
  // Only the first, so that the next key cannot relabel a whole page by surprise.
  const cursor = state.tiles.findIndex((tile) => ids.includes(tile.id));
  if (cursor >= 0) changed({ cursor, selected: new Set([state.tiles[cursor].id]) });
}

/** Put a new sample where another stood. */
export function replaceTile(oldId, tile) {
  const swap = (id) => (id === oldId ? tile.id : id);
  changed({
    tiles: state.tiles.map((each) => (each.id === oldId ? tile : each)),
    pages: state.pages.map((page) => page.map(swap)),
    selected: new Set([...state.selected].map(swap)),
  });
}

export const firstQueueWithWork = () => state.queues.find((queue) => queue.left && queue.name !== "all")?.name;

let latestNarrowing = 0;

/** Change the pick, the view or both. With `keepQueue` the queue stays, unless that would show nothing. */
export async function narrow(asked, keepQueue) {
  const turn = ++latestNarrowing;
  changed({ narrowing: true });
  try {
    const pick = "pick" in asked ? await resolvePick(asked.pick) : undefined;
    const view = "view" in asked ? await resolveView(asked.view) : undefined;
    if (turn !== latestNarrowing) return;
    changed({ ...(pick !== undefined && { pick }), ...(view !== undefined && { view }) });
    await pulse();
    const narrowed = state.pick || state.view;
    const unnarrowed = kept.get("queue") ?? firstQueueWithWork() ?? "all";
    await openQueue(!narrowed ? unnarrowed : keepQueue && currentQueue()?.samples ? state.queue : "all");
  } catch (error) {
    notify(error.message);
  } finally {
    if (turn === latestNarrowing) changed({ narrowing: false });
  }
}

/** A reloaded tab returns to its page. Otherwise: what the command picked, or a queue that has work left. */
export async function openFirstPage() {
  const place = keptInTab.get("place");
  const resumed = place?.launch === state.opening.launch;
  changed({ pick: await resolvePick((resumed ? place.pick : state.opening.pick) ?? null) });
  await pulse();
  if (resumed) return show(place.queue, place.pages, place.at);
  const last = state.queues.find((queue) => queue.name === kept.get("queue") && queue.left)?.name;
  return openQueue(state.pick ? "all" : (last ?? firstQueueWithWork() ?? "all"));
}
