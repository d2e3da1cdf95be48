// An answer of the server's that is asked for again whenever the catalog changes.

import { call, pause } from "./server.js";
import { changed, notify, state } from "./state.js";

// These answers read much of the catalog, so each is followed by a rest many times as long as it took.
const REST = 10;
const LONGEST_REST_MS = 5000;

/** Gives a function of the call's body, which returns the latest answer, or null before the first. */
export function keptCurrent(name) {
  let [answer, askedWith, askedAt, restsUntil, asking] = [null, "", "", 0, false];

  async function ask(body) {
    asking = true;
    const started = performance.now();
    try {
      answer = await call(name, body);
    } catch (error) {
      // The pulse reports a lost server.
      if (error.status) notify(error.message);
      else askedAt = "";
    }
    const restMs = Math.min(LONGEST_REST_MS, REST * (performance.now() - started));
    [asking, restsUntil] = [false, performance.now() + restMs];
    if (askedAt) changed();
    await pause(restMs + 1);
    changed();
  }

  return (body = {}) => {
    const [text, stamp] = [JSON.stringify(body), JSON.stringify([state.revision, state.classes])];
    if (!asking && (text !== askedWith || (stamp !== askedAt && performance.now() >= restsUntil))) {
      [askedWith, askedAt] = [text, stamp];
      ask(body);
    }
    return answer;
  };
}
