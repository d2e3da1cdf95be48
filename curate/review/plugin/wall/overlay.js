// The skeleton and the optical flow, which the server draws into the closer look's filmstrip.

import { COMMANDS } from "./commands.js";
import { button, h } from "./dom.js";
import { filmstripUrl } from "./filmstrips.js";
import { keyOf } from "./label-bar.js";
import { download } from "./server.js";
import { changed } from "./state.js";

const TITLES = { skeleton: "Skeleton", flow: "Flow" };

// They stay on from one sample to the next.
const layers = new Set();
let [asked, drawn, problem] = ["", null, ""];

export function toggleLayer(name, on = !layers.has(name)) {
  if (on) layers.add(name);
  else layers.delete(name);
  problem = "";
  changed();
}

async function load(id, path) {
  asked = path;
  const answer = await download(path).catch((error) => error);
  if (asked !== path) return;
  URL.revokeObjectURL(drawn?.url);
  drawn = answer instanceof Blob ? { id, url: URL.createObjectURL(answer) } : null;
  if (!drawn) {
    [asked, problem] = ["", answer.message];
    if (!layers.delete("skeleton")) layers.clear();
  }
  changed();
}

/** The plain filmstrip stands in until the server has drawn. */
export function overlaidUrl(id) {
  if (!layers.size) return filmstripUrl(id);
  const path = `overlays/${id}/${[...layers].join("-")}.jpg`;
  if (path !== asked) load(id, path);
  return drawn?.id === id ? drawn.url : filmstripUrl(id);
}

const layerButton = ([name, title]) =>
  button(
    ".layer",
    { onclick: () => toggleLayer(name), "aria-pressed": String(layers.has(name)) },
    title,
    keyOf(COMMANDS[name]),
  );

export const overlayButtons = () => Object.entries(TITLES).map(layerButton);
export const overlayProblem = () => problem && h("p.caution.overlay-problem", null, problem);
