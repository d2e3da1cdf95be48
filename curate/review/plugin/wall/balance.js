// Samples and groups for each class, so that a reviewer sees what is missing and when to stop.

import { openClasses } from "./classes.js";
import { button, h } from "./dom.js";
import { openLook } from "./look.js";
import { openQueue } from "./paging.js";
import { call, pause } from "./server.js";
import { changed, state } from "./state.js";
import { colourOf } from "./tile.js";
import { counted, number } from "./words.js";

// Three splits need a group each.
const FEWEST_GROUPS = 3;
// Counting groups reads the whole catalog, so it is given a rest many times as long as it took.
const REST = 10;
const LONGEST_REST_MS = 5000;

let status = null;
let countedAt = "";
let counting = false;

async function recount() {
  const stamp = JSON.stringify([state.revision, state.classes]);
  if (counting || stamp === countedAt) return;
  counting = true;
  const started = performance.now();
  try {
    status = await call("balance");
    countedAt = stamp;
    changed();
    await pause(Math.min(LONGEST_REST_MS, REST * (performance.now() - started)));
  } catch {
    // The pulse reports a lost server.
    await pause(1000);
  }
  counting = false;
  changed();
}

const listed = (counts) =>
  Object.entries(counts)
    .filter(([, count]) => count)
    .map(([name, count]) => `${number(count)} ${name}`)
    .join(" · ");

function classRow(count, scale) {
  const id = state.classes.find((each) => each.name === count.name)?.id;
  const { reviewed, imported, proposed } = count.states;
  const part = (name, samples) =>
    h(`span.${name}`, { style: { width: `${(100 * samples) / (count.target ?? scale)}%` } });
  const amount = count.target
    ? `${number(count.samples)} of ${number(count.target)}`
    : counted(count.samples, "sample");
  const few = count.samples > 0 && count.groups < FEWEST_GROUPS;
  return button(
    ".balance-row",
    { style: colourOf(id), onclick: () => openQueue(`class-${id}`), title: `Review ${count.name}` },
    h(
      ".row",
      null,
      h("b.swatch", null, count.name),
      h("span.amount", null, `${amount}, ${counted(count.groups, "group")}`),
    ),
    h(".meter", null, part("reviewed", reviewed), part("imported", imported), part("proposed", proposed)),
    h("p.faint", null, listed({ reviewed, imported, proposed })),
    h("p.faint", null, listed(count.kinds)),
    few && h("p.caution", null, `Needs ${FEWEST_GROUPS} groups to be split`),
    count.target && count.samples >= count.target && h("p", null, "✓ Target reached"),
  );
}

export function balance() {
  recount();
  if (!status) return h("p.faint", null, "Counting…");
  const scale = Math.max(1, ...status.classes.map((count) => count.samples + count.states.proposed));
  const { unlabelled, rejected } = status.states;
  return [
    h(".row", null, h("h3", null, "Balance"), button(".quiet", { onclick: openClasses }, "Edit classes")),
    status.classes.map((count) => classRow(count, scale)),
    h("p.faint", null, listed({ unlabelled, rejected })),
    button(
      "",
      { onclick: openLook, disabled: !state.tiles.length, title: "Of the selected sample's video" },
      "Correct a group or kind",
    ),
  ];
}
