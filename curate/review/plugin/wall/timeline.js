// A video's tracks, a row each, coloured by label. Dragging over a stretch selects it for the next decision.

import { button, drag, h } from "./dom.js";
import { changed, classWithId } from "./state.js";
import { colourOf } from "./tile.js";
import { clock, STATES } from "./words.js";

const NEARBY_S = 30;
const TICKS = 5;

function shownRange({ details: { video, tile, tracks }, wholeVideo }) {
  const end = tracks.reduce((latest, track) => Math.max(latest, track.end_s), video.duration_s);
  const from = wholeVideo ? 0 : Math.max(0, Math.min(tile.start_s - NEARBY_S / 2, end - NEARBY_S));
  return [from, wholeVideo ? end : Math.min(end, from + NEARBY_S)];
}

function startDrag(look, track, [from, to], event) {
  const { left, width } = event.currentTarget.getBoundingClientRect();
  const timeAt = ({ clientX }) =>
    Math.max(track.start_s, Math.min(track.end_s, from + ((clientX - left) / width) * (to - from)));
  const first = timeAt(event);
  let moved = false;
  const onMove = (pointer) => {
    moved ||= Math.abs(pointer.clientX - event.clientX) > 3;
    if (!moved) return;
    const [start_s, end_s] = [Math.min(first, timeAt(pointer)), Math.max(first, timeAt(pointer))];
    look.stretch = end_s > start_s ? { track_id: track.track_id, start_s, end_s } : null;
    changed();
  };
  const distance = (sample) => Math.abs((sample.start_s + sample.end_s) / 2 - first);
  const openNearest = () => {
    const [nearest] = track.samples.toSorted((one, other) => distance(one) - distance(other));
    if (!moved && nearest) look.open(nearest.id);
  };
  drag(onMove, openNearest);
}

function trackRow(look, track, range) {
  const [from, to] = range;
  const share = (seconds) => `${(100 * seconds) / (to - from)}%`;
  const span = (selector, { start_s, end_s }, properties, text) => {
    const style = { left: share(start_s - from), width: share(end_s - start_s), ...properties?.style };
    return end_s >= from && start_s <= to && h(selector, { ...properties, style }, text);
  };
  const nameOf = (sample) => classWithId(sample.class)?.name ?? STATES[sample.state].word;
  const sampleSpan = (sample) => {
    const properties = {
      style: colourOf(sample.class),
      "data-state": sample.state,
      title: `${nameOf(sample)}, ${clock(sample.start_s)}`,
    };
    return span(".sample", sample, properties);
  };
  // A name where the label changes, so that colour is not the only cue.
  const changes = track.samples.filter(
    (sample, index) => !index || nameOf(track.samples[index - 1]) !== nameOf(sample),
  );
  const nameSpan = (sample, index) =>
    span(
      ".label",
      { start_s: Math.max(from, sample.start_s), end_s: changes[index + 1]?.start_s ?? track.end_s },
      { "data-state": sample.state },
      nameOf(sample),
    );
  const { tile } = look.details;
  return h(
    ".track",
    { "data-key": track.track_id, "aria-current": String(track.track_id === tile.track_id) },
    h("span.track-name", null, `Track ${track.number}`),
    h(
      ".lane",
      { onpointerdown: (event) => startDrag(look, track, range, event) },
      span(".extent", track),
      track.stretches.map((stretch) => span(".stretch", stretch, { style: colourOf(stretch.class_id) })),
      track.samples.map(sampleSpan),
      changes.map(nameSpan),
      track.track_id === tile.track_id && span(".here", tile),
      look.stretch?.track_id === track.track_id && span(".chosen", look.stretch),
    ),
  );
}

export function timeline(look) {
  const range = shownRange(look);
  const [from, to] = range;
  const { stretch, details } = look;
  const set = (changes) => () => changed(void Object.assign(look, changes));
  const hint = stretch
    ? [
        h("b", null, `${clock(stretch.start_s)} to ${clock(stretch.end_s)}: choose its class.`),
        button(".quiet", { onclick: set({ stretch: null }) }, "Cancel"),
      ]
    : h("span.faint", null, "Drag over a stretch of a track to label it. Click a sample to see it.");
  const zoom =
    details.video.duration_s > NEARBY_S &&
    button(
      ".quiet",
      { onclick: set({ wholeVideo: !look.wholeVideo }) },
      look.wholeVideo ? "Nearby only" : "Whole video",
    );
  const ticks = Array.from({ length: TICKS }, (_, index) =>
    h("span", null, clock(from + ((to - from) * index) / (TICKS - 1))),
  );
  // The sample's own track comes first, since a crowd's rows do not all fit.
  const isOwn = (track) => track.track_id === details.tile.track_id;
  const tracks = details.tracks
    .filter((track) => track.end_s >= from && track.start_s <= to)
    .sort((a, b) => isOwn(b) - isOwn(a));
  return [
    h(".row", null, h(".row", null, hint), zoom),
    h(".ticks.faint", null, ticks),
    h(
      ".tracks",
      null,
      tracks.map((track) => trackRow(look, track, range)),
    ),
  ];
}
