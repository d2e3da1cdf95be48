// Making a version and exporting one, with a preview of the augmentation.

import { choice, field, form, openDialog } from "./dialog.js";
import { button, h } from "./dom.js";
import { filmstripUrl } from "./filmstrips.js";
import { tileAtCursor } from "./selection.js";
import { call } from "./server.js";
import { changed, state } from "./state.js";
import { clip } from "./tile.js";
import { counted, number, SPLITS } from "./words.js";

const WORK_ASKED_EVERY_MS = 500;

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

function augmentationPreview({ overview, preview }, tile, reread) {
  if (!preview) return h("p.faint", null, tile ? "Making copies…" : "Put a sample on the wall to see its copies.");
  const { skip, copies, top_up, ...effects } = overview.augmentation;
  const shown = (src, text) => h(".tile.copy", null, clip(src), h(".caption", null, text));
  const settings = Object.entries(effects).map((pair) => pair.join(" "));
  return [
    h(
      ".previews",
      null,
      shown(filmstripUrl(tile.id), "selected"),
      preview.copies.map((src, index) => shown(src, `copy ${index + 1}`)),
    ),
    h(
      ".row",
      null,
      button("", { onclick: reread }, "Read curate.toml again"),
      h("p.faint", null, settings.join(" · ")),
    ),
  ];
}

function exportForm({ versions, formats }, onSubmit, busy) {
  const names = Object.keys(versions).reverse();
  if (!names.length) return h("p.faint", null, "There is no version yet.");
  const version = (value) => h("option", { value }, versions[value] ? `${value} (leaky)` : value);
  const format = ([value, summary]) => h("option", { value }, `${value}: ${summary}`);
  return form(
    ".row",
    onSubmit,
    field("Version", h("select", { name: "version", "data-key": names[0] }, names.map(version))),
    field("Format", h("select", { name: "format" }, Object.entries(formats).map(format))),
    h("button", { disabled: busy }, "Export"),
  );
}

const exportReport = ({ samples, out, loading, notes }) => [
  h("b", { role: "status" }, `Exported ${counted(samples, "sample")} to ${out}`),
  notes.map((note) => h("p.caution", null, note)),
  h("pre", null, loading),
];

export function openVersions() {
  const tile = tileAtCursor() ?? state.tiles[0];
  // The server's last answer to each call.
  const known = {};
  const followWork = async () => {
    known.work = await call("work").catch(() => null);
    changed();
  };
  const ask = (name) => (body) =>
    dialog.attempt(async () => {
      const following = setInterval(followWork, WORK_ASKED_EVERY_MS);
      known.work = null;
      known[name] = await call(name, body).finally(() => clearInterval(following));
      known.overview = await call("versions");
    });
  const reread = () =>
    dialog.attempt(async () => {
      known.overview = await call("versions");
      changed();
      if (tile) known.preview = await call("preview", { sample_id: tile.id });
    });
  const section = (title, ...content) => h("section", null, h("h3", null, title), content);
  const draw = ({ busy }) =>
    known.overview && [
      section("Augmentation", augmentationPreview(known, tile, reread)),
      section("New version", versionForm(known.overview, ask("split"), busy), known.split && splitReport(known.split)),
      section("Export", exportForm(known.overview, ask("export"), busy), known.export && exportReport(known.export)),
    ];
  const title = ({ busy }) => ["Versions", h("span.faint", null, busy && `${known.work?.lines.at(-1) ?? "Working"}…`)];
  const dialog = openDialog({ name: "versions", title, draw });
  reread();
}
