// Where the wall stands. It is up seconds before FiftyOne, and must outlast it if the server goes, so it has a
// frame of its own for those times, in the place that FiftyOne's panel will take.

import { button, h, morph } from "./dom.js";
import { report, reportSidebar } from "./following.js";
import { pulse } from "./pulse.js";
import { pause } from "./server.js";
import { changed, notify, state, subscribe } from "./state.js";
import { kept, randomId } from "./storage.js";

// FiftyOne's header, tabs and sidebar, until a real measurement is remembered.
const USUAL_MARGINS = { top: 99, left: 300 };
const IDLE_MS = { withGrid: 4000, sidebarOnly: 30000 };
const MAP_TRIES = 200;

const note = h(".frame-note");
const slot = h(".frame-slot");
const frame = h(".curate.frame", null, note, slot);

let wall;
let home = null;
let fiftyoneHasRun = false;
let lastInput = 0;
let revisionShown;
// How FiftyOne has its panels laid out.
let spaces;

const fiftyoneIsUp = () => Boolean(document.querySelector("#root [data-cy=panel-container]"));

function place() {
  const up = fiftyoneIsUp();
  fiftyoneHasRun ||= up;
  const parent = home ?? slot;
  const hidden = Boolean(home) || up;
  if (wall.parentNode !== parent || frame.hidden !== hidden) changed();
  if (wall.parentNode !== parent) parent.append(wall);
  frame.hidden = hidden;
  const reload = button("", { onclick: () => location.reload() }, "Reload FiftyOne");
  morph(note, h("b", null, state.opening.name), fiftyoneHasRun ? !state.lost && reload : "FiftyOne is starting…");
}

function dock(element) {
  home = element;
  place();
}

function undock() {
  home = null;
  wall.remove();
  setTimeout(place);
  pulse().then(() => home || refreshFiftyone());
}

/** FiftyOne's grid and counts stay as they were until it is told to reload. */
function refreshFiftyone() {
  if (!fiftyoneIsUp() || state.lost || revisionShown === state.revision) return;
  revisionShown = state.revision;
  window.__foo__.executeOperator("reload_samples");
}

/** Called at each pulse. A reload takes FiftyOne a moment and resets its grid, so it waits for idle hands. */
export function tendFiftyone() {
  place();
  const busy = document.querySelector("#modal > *, dialog[open], #root input:focus, [data-cy=action-manage-selected]");
  const idle = document.querySelector("[data-cy=fo-grid]") ? IDLE_MS.withGrid : IDLE_MS.sidebarOnly;
  if (!busy && performance.now() - lastInput > idle) refreshFiftyone();
}

const elementSaying = (within, text) =>
  [...document.querySelectorAll(`${within} *`)].findLast((element) => element.textContent === text);

const holdsMap = (node) => node.type === "Embeddings" || Boolean(node.children?.some(holdsMap));

/** FiftyOne's embeddings panel, beside the wall, which follows its lasso. */
export async function openMap() {
  if (!state.sidebar) throw new Error("The map is FiftyOne's, which is still starting.");
  const { executeOperator } = window.__foo__;
  await executeOperator("reload_dataset");
  if (!holdsMap(spaces)) {
    // FiftyOne's own `open_panel` would bring its grid in front of the wall.
    const panel = { _cls: "Panel", component_id: randomId(), type: "Embeddings" };
    const beside = { _cls: "Space", component_id: randomId(), children: [panel], active_child: panel.component_id };
    const both = { _cls: "Space", component_id: randomId(), children: [spaces, beside] };
    await executeOperator("set_spaces", { spaces: { ...both, orientation: "horizontal", sizes: [0.62, 0.38] } });
  }
  if (state.sidebar.shown) state.sidebar.toggle();
  changed({ drawer: null });
  // The panel always opens on its list of maps and in the mode that pans, and has no setting for either.
  for (let tries = 0; tries < MAP_TRIES; tries++) {
    const lasso = elementSaying(".emb-mode-toggle", "Select");
    (lasso ?? elementSaying(".emb-runs-page", "map"))?.click();
    if (lasso) return notify("Draw around some points.");
    await pause(100);
  }
  notify("Open “map”, choose Select, and draw around some points.");
}

export function standAlone(element) {
  wall = element;
  const { top, left } = kept.get("margins") ?? USUAL_MARGINS;
  Object.assign(slot.style, { top: `${top}px`, left: `${left}px` });
  document.body.append(frame);
  place();
  for (const type of ["keydown", "pointerdown", "pointermove", "wheel"]) {
    window.addEventListener(type, () => (lastInput = performance.now()), { capture: true, passive: true });
  }
}

function rememberMargins() {
  const { top, left, width } = wall.getBoundingClientRect();
  if (home && width) kept.set("margins", { top, left });
}

export function startFiftyone() {
  new ResizeObserver(rememberMargins).observe(wall);
  revisionShown = state.revision;
  window.curateWall = { dock, undock, report, reportSidebar, reportSpaces: (layout) => (spaces = layout) };
  // FiftyOne would otherwise greet each new browser with an advertisement on top of the wall.
  localStorage.setItem("fiftyone-enterprise-tooltip-seen", "true");
  subscribe(() => state.lost && place());
  document.head.append(document.importNode(document.getElementById("fiftyone-assets").content, true));
}
