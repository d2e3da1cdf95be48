// Samples and groups for each class, so that a reviewer sees what is missing and when to stop.

import { openClasses } from "./classes.js";
import { keptCurrent } from "./current.js";
import { button, h } from "./dom.js";
import { openLook } from "./look.js";
import { openQueue } from "./paging.js";
import { state } from "./state.js";
import { colourOf } from "./tile.js";
import { counted, number } from "./words.js";

// Three splits need a group each.
const FEWEST_GROUPS = 3;

const currentBalance = keptCurrent("balance");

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
  const status = currentBalance();
  if (!status) return h("p.faint", null, "Counting…");
  const scale = Math.max(1, ...status.classes.map((count) => count.samples + count.states.proposed));
  const { unlabelled, rejected } = status.states;
  return [
    h(".row", null, h("h3", null, "Balance"), button(".quiet", { onclick: openClasses }, "Edit classes")),
    status.classes.map((count) => classRow(count, scale)),
    h("p.faint", null, listed({ "without a class": unlabelled, rejected })),
    button(
      "",
      { onclick: openLook, disabled: !state.tiles.length, title: "Of the selected sample's video" },
      "Correct a group or kind",
    ),
  ];
}
