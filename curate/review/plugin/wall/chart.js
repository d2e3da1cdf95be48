// A line chart. Each line has its own dashes as well as its colour.

import { h } from "./dom.js";

const DASHES = ["none", "6 4", "2 3", "10 3 2 3"];

const stroke = ({ colour }, index) => ({ stroke: colour, "stroke-dasharray": DASHES[index % DASHES.length] });

/** Each of `series` has a name, a colour and values. A value stands in the middle of its equal share of the width. */
export function chart(series, { top, format, marked }) {
  const x = (step) => (100 * (step + 0.5)) / series[0].values.length;
  const line = (each, index) => {
    const points = each.values.map((value, step) => `${x(step)},${100 - (100 * value) / top}`);
    // The repeated point draws a lone value as a dot.
    return h("polyline", { points: [points[0], ...points].join(" "), style: stroke(each, index) });
  };
  const key = (each, index) =>
    h(
      "span",
      null,
      h("svg", { viewBox: "0 0 24 8" }, h("polyline", { points: "0,4 24,4", style: stroke(each, index) })),
      each.name,
    );
  return h(
    ".chart",
    null,
    h(
      ".plot",
      null,
      h("span.faint", null, format(top)),
      h("span.faint", null, format(0)),
      h(
        "svg",
        { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
        marked !== undefined && h("polyline.marked", { points: `${x(marked)},0 ${x(marked)},100` }),
        series.map(line),
      ),
    ),
    h(".keys", null, series.map(key)),
  );
}
