// The selections that narrow the queues: a pick from a run, a version or a search, and FiftyOne's view. The server holds each.

import { call } from "./server.js";
import { changed, state } from "./state.js";

export const resolvePick = async (asked) =>
  asked && { asked, ...(await (asked.search ? call("search", asked.search) : call("pick", asked))) };
export const resolveView = async (asked) => asked && { asked, ...(await call("view", asked)) };

export const selections = () => [state.pick?.selection, state.view?.selection].filter(Boolean);

/** A call within the current selections, which are made again if the server has forgotten them. */
export async function callNarrowed(name, body, options) {
  const attempt = () => {
    const visitor = { project: state.opening.project, browser: state.browser, who: state.who };
    return call(name, { ...visitor, selections: selections(), ...body }, options);
  };
  try {
    return await attempt();
  } catch (error) {
    if (error.status !== 410) throw error;
    changed({ pick: await resolvePick(state.pick?.asked), view: await resolveView(state.view?.asked) });
    return attempt();
  }
}
