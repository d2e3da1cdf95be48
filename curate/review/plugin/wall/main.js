// Starts the wall, and then FiftyOne around it.

import { alerts, pageBar, queueBar } from "./bars.js";
import { topDialog } from "./dialog.js";
import { standAlone, startFiftyone, tendFiftyone } from "./dock.js";
import { h, morph } from "./dom.js";
import { drawer } from "./drawer.js";
import { pace } from "./filmstrips.js";
import { drawGrid, screen } from "./grid.js";
import { listenToKeys } from "./keyboard.js";
import { labelBar } from "./label-bar.js";
import { openLook } from "./look.js";
import { askName, useName } from "./naming.js";
import { resumeOutbox } from "./outbox.js";
import { nextPage, openFirstPage, prepareNextPage } from "./paging.js";
import { keepPulsing } from "./pulse.js";
import { call } from "./server.js";
import { changed, currentQueue, state, subscribe } from "./state.js";
import { kept, randomId } from "./storage.js";

const FRAMES = 10;

function buildWall() {
  const parts = [queueBar, pageBar, drawer, labelBar, alerts];
  const holders = [h(".bar.queue-bar"), h(".bar.page-bar"), h("aside.drawer"), h(".bar.label-bar"), h(".alerts")];
  const [queues, page, side, labels, notes] = holders;
  const wall = h(".curate.wall", null, queues, page, h(".middle", null, screen, side, notes), labels);
  screen.ondblclick = (event) => event.target.closest("[data-id]") && openLook();
  subscribe(() => {
    wall.ariaBusy = state.turning;
    const frameMs = 1000 / state.opening.frames_per_s / state.speed;
    document.body.style.setProperty("--loop", `${FRAMES * frameMs}ms`);
    pace(document.hidden || topDialog() || wall.closest("[hidden]") ? 0 : frameMs);
    for (const [index, part] of parts.entries()) morph(holders[index], part());
    drawGrid();
  });
  document.addEventListener("visibilitychange", () => changed());
  return wall;
}

// The token is in a cookie now, and has no place in the history or a shared screen.
const address = new URL(location);
address.searchParams.delete("token");
history.replaceState(null, "", `/datasets/curate${address.search}`);
document.documentElement.dataset.muiColorScheme = localStorage.getItem("mui-mode")?.includes("light")
  ? "light"
  : "dark";

state.opening = await call("opening");
kept.set("browser", kept.get("browser") ?? randomId());
const wall = buildWall();
changed({
  browser: kept.get("browser") ?? randomId(),
  size: kept.get("size") ?? state.size,
  speed: kept.get("speed") ?? state.speed,
  drawer: state.opening.run ? "matrix" : null,
});
useName(kept.get("who") ?? state.opening.who);
standAlone(wall);
listenToKeys(wall);
resumeOutbox();
await openFirstPage().catch((error) => changed({ lost: error.message, turning: false }));
if (state.opening.shared && !kept.get("who")) askName();
requestAnimationFrame(() => setTimeout(startFiftyone, 100));
keepPulsing((anythingChanged) => {
  tendFiftyone();
  prepareNextPage(anythingChanged);
  // An empty wall has nothing to shift, so new samples may fill it.
  if (anythingChanged && !state.tiles.length && !state.turning && currentQueue()?.samples) nextPage();
});
