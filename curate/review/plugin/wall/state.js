// All that the wall knows. Whoever changes it calls `changed`, and every part is then drawn again.

export const state = {
  // What the command opened: the project, run, version and so on.
  opening: null,
  who: "",
  browser: "",
  classes: [],
  queues: [],
  // The selections that the queues were counted in, and the catalog's revision then.
  countedIn: "",
  revision: 0,
  others: [],
  queue: "all",
  // The ids on each page seen so far in this queue, and which page is on screen.
  pages: [],
  at: -1,
  // The page on screen. Its tiles change their labels, but never their places.
  tiles: [],
  sharedWith: [],
  narrowing: false,
  turning: true,
  cursor: 0,
  selected: new Set(),
  // Samples of the run or version, and FiftyOne's view. Each narrows every queue.
  pick: null,
  view: null,
  size: 48,
  speed: 1,
  drawer: null,
  // FiftyOne's, once it has loaded.
  sidebar: null,
  // Why the server cannot be reached, or why it cannot save.
  lost: "",
  unsaved: "",
  notice: "",
};

const NOTICE_MS = 5000;
const listeners = new Set();
let scheduled = false;
let noticeTimer;

/** Returns a function that ends the subscription. */
export function subscribe(listener) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function changed(changes) {
  Object.assign(state, changes);
  if (scheduled) return;
  scheduled = true;
  queueMicrotask(() => {
    scheduled = false;
    for (const listener of listeners) listener();
  });
}

export function notify(notice) {
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => changed({ notice: "" }), NOTICE_MS);
  changed({ notice });
}

export const classWithId = (id) => state.classes.find((each) => each.id === id);
export const currentQueue = () => state.queues.find((each) => each.name === state.queue);

// Enter accepts what is shown, so a proposal must not appear or change just before it is pressed.
const isNewProposal = (old, fresh) => fresh.state === "proposed" && ["unlabelled", "proposed"].includes(old.state);

/** Take the server's word on tiles of this page, unless a later answer got here first. */
export function updateTiles(tiles) {
  const byId = new Map(tiles.map((tile) => [tile.id, tile]));
  const latest = (old, fresh = old) => (fresh.revision < old.revision || isNewProposal(old, fresh) ? old : fresh);
  changed({ tiles: state.tiles.map((old) => latest(old, byId.get(old.id))) });
}
