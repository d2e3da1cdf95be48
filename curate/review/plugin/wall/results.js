// A run's scores and learning curves. They always use the version's frozen labels.

import { chart } from "./chart.js";
import { openDialog } from "./dialog.js";
import { button, h } from "./dom.js";
import { call } from "./server.js";
import { changed, state } from "./state.js";
import { counted, number, percent, SPLITS } from "./words.js";

const COLOURS = { train: "var(--faint)", val: "var(--accent)" };

const span = (interval) => (interval ? interval.map(percent).join(" to ") : "–");

function table(head, rows) {
  const row = (tag) => (cells) =>
    h(
      "tr",
      null,
      cells.map((cell) => h(tag, null, cell)),
    );
  return h("table.figures", null, row("th")(head), rows.map(row("td")));
}

function overall(metrics) {
  const row = (split) => {
    const { samples, groups, accuracy, balanced_accuracy, interval, per_video } = metrics[split];
    const headline = h("b", null, percent(balanced_accuracy));
    const byVideo = per_video ? percent(per_video.balanced_accuracy) : "–";
    return [split, headline, span(interval), percent(accuracy), byVideo, number(samples), number(groups)];
  };
  return table(["", "balanced", "95% interval", "accuracy", "by video", "samples", "groups"], SPLITS.map(row));
}

function curves({ history, best_epoch }) {
  if (!history.length) return h("p.faint", null, "This model has no epochs.");
  const curve = (title, measure, format, least) => {
    const series = Object.entries({ train: measure, val: `val_${measure}` }).map(([name, field]) => ({
      name,
      colour: COLOURS[name],
      values: history.map((epoch) => epoch[field]),
    }));
    const top = Math.max(least, ...series.flatMap((each) => each.values));
    return h("div", null, h("h3", null, title), chart(series, { top, format, marked: best_epoch - 1 }));
  };
  return [
    h(
      ".pair",
      null,
      curve("Loss", "loss", (loss) => loss.toFixed(2), 0.01),
      curve("Balanced accuracy", "accuracy", percent, 1),
    ),
    h("p.faint", null, `The upright line marks epoch ${best_epoch} of ${history.length}, which was kept.`),
  ];
}

function byClass({ per_class }) {
  const row = ([name, { precision, recall, recall_interval, f1, samples }]) => [
    name,
    ...[precision, recall].map(percent),
    span(recall_interval),
    percent(f1),
    number(samples),
  ];
  return table(["class", "precision", "recall", "95% interval", "F1", "samples"], Object.entries(per_class).map(row));
}

/** The worst first. */
function bySlice(title, slices) {
  const row = ([name, { samples, accuracy }]) => [name, percent(accuracy), number(samples)];
  const ranked = Object.entries(slices).sort(([, one], [, other]) => one.accuracy - other.accuracy);
  return table([title, "accuracy", "samples"], ranked.map(row));
}

export function openResults() {
  let results = null;
  let split = state.pick?.asked.split ?? state.opening.pick.split;
  const splitButton = (name) => {
    const onclick = () => {
      split = name;
      changed();
    };
    return button(".tab", { onclick, "aria-pressed": String(name === split) }, name);
  };
  const draw = () => {
    if (!results) return null;
    const { record, metrics, cautions, gaps } = results;
    const scores = metrics[split];
    return [
      h(
        "section",
        null,
        overall(metrics),
        cautions.map((text) => h("p.caution", null, text)),
        h("p", null, gaps.join(" ")),
        curves(record),
        h("a", { href: "/curate/report", target: "_blank" }, "Open report.html"),
      ),
      h(
        "section",
        null,
        h(
          ".row",
          null,
          h(".tabs", null, SPLITS.map(splitButton)),
          h("span.faint", null, counted(scores.groups, "group")),
        ),
        byClass(scores),
        h(".pair", null, bySlice("kind", scores.by_kind), bySlice("crop quality", scores.by_quality)),
        h(".groups", null, bySlice("group", scores.by_group)),
      ),
    ];
  };
  const title = () => {
    const { model, recipe, version } = results?.record ?? {};
    return [state.opening.run, h("span.faint", null, results && `${model}, ${recipe}, by the labels of ${version}`)];
  };
  const dialog = openDialog({ name: "results", title, draw });
  dialog.attempt(async () => {
    results = await call("results");
  });
}
