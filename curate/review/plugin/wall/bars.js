// The bars above the tiles: the queues, and this page's place among them.

import { COMMANDS, perform, SPEEDS } from "./commands.js";
import { button, h } from "./dom.js";
import { toggleDrawer } from "./drawer.js";
import { clearView } from "./following.js";
import { askName } from "./naming.js";
import { waitingEdits } from "./outbox.js";
import { narrow, openQueue, SIZES } from "./paging.js";
import { currentQueue, state } from "./state.js";
import { openVersions } from "./versions.js";
import { counted, number } from "./words.js";

const LEAKY = "Train and val were split by sample, so val flatters any model. Only test is unseen groups.";

// A queue that empties as it is worked measures its progress against the most that it has held.
const largest = new Map();

const isClassQueue = (queue) => queue.name.startsWith("class-");

// The rest are chosen from a menu or the drawer.
const hasTab = (queue) => (queue.listed ? queue.name === state.queue : !isClassQueue(queue));

function queueTab(queue) {
  const properties = { "aria-pressed": String(queue.name === state.queue), "data-queue": queue.name };
  const count = h("span.count", null, number(queue.samples));
  return button(
    queue.samples ? ".tab" : ".tab.faint",
    { ...properties, onclick: () => openQueue(queue.name) },
    queue.title,
    count,
  );
}

function classMenu() {
  const chosen = state.queues.filter(isClassQueue).find((queue) => queue.name === state.queue);
  const onchange = ({ target }) => {
    openQueue(target.value);
    target.blur();
  };
  const option = (queue) =>
    h(
      "option",
      { value: queue.name, selected: queue === chosen },
      `${queue.title} (${number(queue.left)} of ${number(queue.samples)} left)`,
    );
  return h(
    "select.tab",
    { onchange, "aria-label": "One class", "data-key": state.queue, "data-chosen": Boolean(chosen) },
    h("option", { value: "", hidden: true, selected: !chosen }, "One class"),
    state.queues.filter(isClassQueue).map(option),
  );
}

function saveStatus() {
  const waiting = waitingEdits();
  const status = state.lost || state.unsaved ? "lost" : waiting ? "saving" : "saved";
  const text = { saved: "✓ Saved", saving: "Saving…", lost: waiting ? `${number(waiting)} unsaved` : "Offline" }[
    status
  ];
  return h("span.status", { "data-status": status }, text);
}

export function queueBar() {
  const others = state.others.length > 0 && h("span.faint", null, ` + ${state.others.join(", ")}`);
  return [
    h("nav.tabs", { "aria-label": "Queues" }, state.queues.filter(hasTab).map(queueTab), classMenu()),
    state.opening.leaky && h("span.chip.caution", { title: LEAKY }, "Leaky split"),
    button(".quiet", { onclick: COMMANDS.help.run, title: "Keys", "aria-label": "Keys" }, h("kbd", null, "?")),
    button(".quiet.who", { onclick: askName, title: "Your name in the log, and who else is here" }, state.who, others),
  ];
}

function progress() {
  const queue = currentQueue();
  if (!queue) return null;
  const key = [queue.name, state.countedIn].join();
  const total = Math.max(queue.samples, largest.get(key) ?? 0);
  largest.set(key, total);
  const done = total - queue.left;
  return [
    h("progress", { max: total || 1, value: done }),
    h("span.progress", null, `${number(done)} of ${number(total)} checked`),
  ];
}

function pickName({ name, split, cell, only }) {
  if (name) return name;
  const { run, against, version } = state.opening;
  const what = only ? `only ${only === "lost" ? against : run} is right` : cell ? cell.join(" → ") : run && "mistakes";
  return [!only && (run ?? version), split, what].filter(Boolean).join(" · ");
}

const chip = (text, clear) =>
  h(
    "span.chip",
    null,
    h("span.name", null, text),
    clear && button(".quiet", { onclick: clear, "aria-label": `Clear ${text}` }, "✕"),
  );

function stepper(text, less, more, [canLess, canMore]) {
  const step = (command, sign, enabled) =>
    button(".quiet", { onclick: (event) => perform(command, event), title: command.help, disabled: !enabled }, sign);
  return h("span.stepper", null, step(less, "−", canLess), text, step(more, "+", canMore));
}

export function pageBar() {
  const { size, speed, opening, sharedWith, sidebar } = state;
  const drawerButton = (name, text) =>
    button(".quiet", { onclick: () => toggleDrawer(name), "aria-pressed": String(state.drawer === name) }, text);
  return [
    h(
      ".where",
      null,
      saveStatus(),
      progress(),
      opening.videos && chip(`only ${counted(opening.videos, "video")}`),
      state.pick && chip(pickName(state.pick.asked), () => narrow({ pick: null })),
      state.view && chip("FiftyOne's filter", clearView),
      sharedWith.length > 0 && chip(`also on ${sharedWith.join(" and ")}'s page`),
      state.others.includes(state.who) && button(".chip", { onclick: askName }, "Another browser has your name"),
    ),
    stepper("Size", COMMANDS.smaller, COMMANDS.larger, [size !== SIZES.at(-1), size !== SIZES[0]]),
    stepper(`Speed ${speed}×`, COMMANDS.slower, COMMANDS.faster, [speed !== SPEEDS[0], speed !== SPEEDS.at(-1)]),
    button(
      ".quiet",
      {
        onclick: sidebar?.toggle,
        disabled: !sidebar,
        "aria-pressed": String(sidebar?.shown),
        title: "Show or hide FiftyOne's sidebar",
      },
      "Filters",
    ),
    opening.run && drawerButton("matrix", "Matrix"),
    drawerButton("assist", "Assist"),
    drawerButton("balance", "Balance"),
    button(".quiet", { onclick: openVersions }, "Versions"),
  ];
}

export function alerts() {
  const trouble = state.lost || state.unsaved;
  const waiting = waitingEdits();
  const kept = waiting ? `This browser is keeping ${counted(waiting, "unsaved edit")} for it.` : "Every edit is saved.";
  return [
    trouble && h(".alert.error", { role: "alert" }, `${trouble} ${kept}`),
    state.notice && state.notice !== trouble && h(".alert", { role: "status" }, state.notice),
  ];
}
