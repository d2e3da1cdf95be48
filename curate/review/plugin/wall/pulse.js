// Once a second: say where this reviewer is, and learn what has changed.

import { callNarrowed, selections } from "./narrowing.js";
import { pause } from "./server.js";
import { changed, state, updateTiles } from "./state.js";

const EVERY_MS = 1000;
const TIMEOUT_MS = 10000;

let stamp = "";
let asked = 0;

/** Resolves with whether anything had changed. */
export async function pulse() {
  const turn = ++asked;
  try {
    const showing = state.tiles.map((tile) => tile.id);
    const answer = await callNarrowed("pulse", { showing, stamp }, { timeoutMs: TIMEOUT_MS });
    if (answer.tiles) updateTiles(answer.tiles);
    const { classes, queues, revision } = answer;
    const countedIn = String(answer.selections);
    if (queues && countedIn === String(selections())) changed({ classes, queues, revision, countedIn });
    // An answer about a page that has been left, or that another has overtaken, is not the last word.
    stamp = turn === asked && showing[0] === state.tiles[0]?.id ? answer.stamp : "";
    if (state.lost || String(answer.others) !== String(state.others)) changed({ lost: "", others: answer.others });
    return Boolean(answer.queues);
  } catch (error) {
    changed({ lost: error.message });
    return false;
  }
}

export async function keepPulsing(afterEach) {
  window.addEventListener("pagehide", () => {
    const visitor = { project: state.opening.project, browser: state.browser, who: state.who };
    fetch("/curate/leave", { method: "POST", body: JSON.stringify(visitor), keepalive: true });
  });
  for (;;) {
    await pause(EVERY_MS);
    afterEach(await pulse());
  }
}
