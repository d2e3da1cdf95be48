// Making a version and exporting one, with a preview of the augmentation.

import { choice, field, form, openDialog } from "./dialog.js";
import { button, h } from "./dom.js";
import { filmstripUrl } from "./filmstrips.js";
import { tileAtCursor } from "./selection.js";
import { call } from "./server.js";
import { changed, state } from "./state.js";
import { clip } from "./tile.js";
import { counted, number } from "./words.js";

const SPLITS = ["train", "val", "test"];
const TRIALS = 7;

const newSeed = () => Math.floor(Math.random() * 1e9);
const optionalNumber = (text) => (text === "" ? null : Number(text));

function versionForm({ split }, onSubmit, busy) {
  const whole = (name, min, placeholder) => h("input", { name, type: "number", min, placeholder });
  const ratios = h("input", {
    name: "ratios",
    value: split.ratios.join(","),
    pattern: "[\\d. ]+(,[\\d. ]+){2}",
    required: true,
  });
  const submit = (fields) =>
    onSubmit({
      ratios: fields.ratios.split(",").map(Number),
      balance: fields.balance,
      augment: optionalNumber(fields.augment),
      per_class: optionalNumber(fields.per_class),
      only: fields.labels === "reviewed" ? "reviewed" : null,
      dry_run: fields.action !== "make",
    });
  return form(
    ".row",
    submit,
    field("Train, val, test", ratios),
    field("Balance", choice("balance", ["all", "train", "none"], split.balance)),
    field("Labels", choice("labels", ["all", "reviewed"])),
    field("Copies", whole("augment", 0, "as set")),
    field("Per class", whole("per_class", 3, "all")),
    h("button", { name: "action", value: "count", disabled: busy }, "Count first"),
    h("button.primary", { name: "action", value: "make", disabled: busy }, "Make version"),
  );
}

function splitReport({ made, version, counts, left_out, notes }) {
  const cell = ({ samples, copies, groups }) =>
    h(
      "td",
      null,
      number(samples),
      h("span.faint", null, `${copies ? `, ${number(copies)} augmented` : ""}, ${counted(groups, "group")}`),
    );
  const row = ([name, bySplit]) =>
    h(
      "tr",
      null,
      h("th", null, name),
      SPLITS.map((split) => cell(bySplit[split])),
    );
  const leftOut = Object.entries(left_out).map(([reason, samples]) => `${number(samples)} ${reason}`);
  return [
    h("b", { role: "status" }, made ? `Made ${version}.` : `${version} would hold:`),
    h(
      "table.counts",
      null,
      h(
        "tr",
        null,
        h("td"),
        SPLITS.map((split) => h("th", null, split)),
      ),
      Object.entries(counts).map(row),
    ),
    leftOut.length > 0 && h("p.faint", null, `Left out: ${leftOut.join("; ")}.`),
    notes.map((note) => h("p.caution", null, note)),
  ];
}

function augmentationPreview({ augmentation }, seed, drawAgain) {
  const tile = tileAtCursor() ?? state.tiles[0];
  if (!tile) return h("p.faint", null, "Put a sample on the wall to see its copies.");
  const { skip, copies, top_up, ...effects } = augmentation;
  const shown = (src, text) => h(".tile.copy", { "data-key": src }, clip(src), h(".caption", null, text));
  const trial = (_, index) => shown(`/curate/trials/${tile.id}/${seed + index}.jpg`, "copy");
  const settings = Object.entries(effects).map((pair) => pair.join(" "));
  return [
    h(".trials", null, shown(filmstripUrl(tile.id), "selected"), Array.from({ length: TRIALS }, trial)),
    h(
      ".row",
      null,
      button("", { onclick: drawAgain }, "Draw again"),
      h("p.faint", null, `From curate.toml: ${settings.join(" · ")}`),
    ),
  ];
}

function exportForm({ versions, formats }, onSubmit, busy) {
  if (!versions.length) return h("p.faint", null, "There is no version yet.");
  const options = Object.entries(formats).map(([value, summary]) => h("option", { value }, `${value}: ${summary}`));
  return form(
    ".row",
    onSubmit,
    field("Version", choice("version", versions, versions.at(-1), { "data-key": versions.length })),
    field("Format", h("select", { name: "format" }, options)),
    h("button", { disabled: busy }, "Export"),
  );
}

const exportReport = ({ samples, out, loading, notes }) => [
  h("b", { role: "status" }, `Exported ${counted(samples, "sample")} to ${out}`),
  notes.map((note) => h("p.caution", null, note)),
  h("pre", null, loading),
];

export function openVersions() {
  const known = { overview: null, split: null, exported: null, seed: newSeed() };
  const ask = (name, keptAs) => (body) =>
    dialog.attempt(async () => {
      if (name) known[keptAs] = await call(name, body);
      known.overview = await call("versions");
    });
  const drawAgain = () => {
    known.seed = newSeed();
    ask()();
    changed();
  };
  const section = (title, ...content) => h("section", null, h("h3", null, title), content);
  const draw = ({ busy }) =>
    known.overview && [
      section("Augmentation", augmentationPreview(known.overview, known.seed, drawAgain)),
      section(
        "New version",
        versionForm(known.overview, ask("split", "split"), busy),
        known.split && splitReport(known.split),
      ),
      section(
        "Export",
        exportForm(known.overview, ask("export", "exported"), busy),
        known.exported && exportReport(known.exported),
      ),
    ];
  const title = ({ busy }) => ["Versions", h("span.faint", null, busy && "Working…")];
  const dialog = openDialog({ name: "versions", title, draw });
  ask()();
}
