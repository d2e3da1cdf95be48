// The models' help: proposals, search, the map and the audit. Each lands on the wall.

import { COMMANDS } from "./commands.js";
import { form } from "./dialog.js";
import { openMap } from "./dock.js";
import { button, h } from "./dom.js";
import { keyOf } from "./label-bar.js";
import { narrow, openQueue } from "./paging.js";
import { pulse } from "./pulse.js";
import { call, pause } from "./server.js";
import { changed, notify, state } from "./state.js";
import { counted, number } from "./words.js";

const EVERY_MS = 1000;
const BASES = {
  descriptions: () => "Proposing from the classes' descriptions.",
  both: (labels) => `Learned from ${counted(labels, "label")} and the classes' descriptions.`,
  nothing: () => "",
};

let status = null;
let watching = false;
const running = new Set();

async function watch() {
  watching = true;
  while (state.drawer === "assist") {
    // The pulse reports a lost server.
    status = await call("assist").catch(() => status);
    changed();
    await pause(EVERY_MS);
  }
  watching = false;
}

/** Slow work, whose button says so meanwhile. */
async function run(name, work) {
  if (running.has(name)) return;
  running.add(name);
  changed();
  try {
    await work();
    status = await call("assist");
    await pulse();
  } catch (error) {
    notify(error.message);
  }
  running.delete(name);
  changed();
}

const task = (name, [text, meanwhile], work) =>
  button("", { onclick: () => run(name, work), disabled: running.has(name) }, running.has(name) ? meanwhile : text);

const paragraphs = (classes, texts) => texts.filter(Boolean).map((text) => h(`p${classes}`, null, text));

const show = (name, search) => run("search", () => narrow({ pick: { name, search } }));

export function showSimilar() {
  if (state.selected.size) show("more like this", { like: [...state.selected] });
}

/** These queues are of the whole review, so a search or a cell gives way to them. */
async function goTo(queue) {
  if (state.pick) changed({ pick: null });
  await pulse();
  await openQueue(queue);
}

function queueButtons(wanted) {
  const entry = ({ name, title, listed }) =>
    button(
      ".side",
      { onclick: () => goTo(name), "aria-pressed": String(name === state.queue), "data-list": name },
      h("span.name", null, title),
      number(listed.samples),
    );
  return state.queues.filter((queue) => queue.listed?.samples && wanted(queue.name)).map(entry);
}

function embedding({ unembedded, embedding: isOn, time_left }) {
  if (!unembedded) return null;
  const toggle = (text) => task("embed", [text, text], () => call("embed"));
  const amount = counted(unembedded, "sample");
  return isOn
    ? [
        h("p", null, time_left ? `Embedding: ${amount} and about ${time_left} left.` : "Loading X-CLIP…"),
        toggle("Pause"),
      ]
    : [
        h("p.faint", null, "The models see only embedded samples. The first use downloads X-CLIP (786 MB)."),
        toggle(`Embed ${amount}`),
      ];
}

function proposals({ lesson, check }) {
  const drawCheck = async () => {
    await call("check");
    await goTo("check");
  };
  return [
    h("h3", null, "Proposals"),
    lesson && paragraphs(".faint", [BASES[lesson.basis](lesson.labels), ...lesson.lacks]),
    queueButtons((name) => !name.startsWith("audit-")),
    task("check", ["Check some at random", "Drawing…"], drawCheck),
    check && h("p.estimate", null, check),
  ];
}

function search() {
  const submit = ({ text }, element) => {
    element.elements.text.blur();
    show(`“${text}”`, { text });
  };
  const words = { name: "text", placeholder: "a person falling", "aria-label": "Search", required: true };
  const drawMap = async () => {
    await call("map");
    await openMap();
  };
  return [
    h("h3", null, "Search", running.has("search") && h("span.faint", null, " …")),
    form(".row", submit, h("input", { ...words, maxlength: 300, size: 1 }), h("button", null, "Find")),
    h(
      ".row",
      null,
      button("", { onclick: showSimilar, disabled: !state.selected.size }, "More like this", keyOf(COMMANDS.similar)),
      task("map", ["Map", "Drawing…"], drawMap),
    ),
  ];
}

function finding({ check, message, sample_ids, groups }) {
  const merge = () => run("merge", () => call("merge", { groups }));
  return h(
    ".finding",
    null,
    h("p", null, message),
    h(
      ".row",
      null,
      sample_ids.length > 0 && button("", { onclick: () => show(check, { ids: sample_ids }) }, "Show"),
      groups.length === 1
        ? h("p.faint", null, `Merged as ${groups[0]}.`)
        : groups.length > 1 && button("", { onclick: merge }, "Merge the groups"),
    ),
  );
}

const audit = ({ audit: found }) => [
  h(
    ".row",
    null,
    h("h3", null, "Audit"),
    task("audit", [found ? "Run again" : "Run", "Running…"], () => call("audit")),
  ),
  queueButtons((name) => name.startsWith("audit-")),
  found && paragraphs(".faint", found.lacks),
  found?.findings.map(finding),
  found?.more > 0 && h("p.faint", null, `“curate audit” lists ${number(found.more)} more.`),
];

export function assist() {
  if (!watching) watch();
  if (status?.unembedded === undefined && !status?.trouble) return h("p.faint", null, "Starting…");
  return [
    h("div.assist", null, paragraphs(".error", [status.trouble, status.failures].flat()), embedding(status)),
    h("div.assist", null, search()),
    h("div.assist", null, proposals(status)),
    h("div.assist", null, audit(status)),
  ];
}
