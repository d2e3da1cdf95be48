// A closer look at one sample: large, beside the footage that it came from, above its video's timeline.

import { COMMANDS, performInDialog } from "./commands.js";
import { choice, field, form, openDialog } from "./dialog.js";
import { button, h, morph } from "./dom.js";
import { filmstripUrl } from "./filmstrips.js";
import { decisionButtons } from "./label-bar.js";
import { asShown, labelSamples, reverse } from "./labelling.js";
import { submit } from "./outbox.js";
import { overlaidUrl, overlayButtons, overlayProblem, toggleLayer } from "./overlay.js";
import { replaceTile } from "./paging.js";
import { moveBy, moveTo, tileAtCursor } from "./selection.js";
import { call } from "./server.js";
import { sourcePlayer } from "./source-player.js";
import { changed, notify, state, subscribe } from "./state.js";
import { marks } from "./tile.js";
import { timeline } from "./timeline.js";
import { clock } from "./words.js";

const FRAMES = 10;
const KINDS = ["recorded", "game", "film"];
const KEYS = "← → step a frame · Enter plays · ↑ ↓ previous or next sample · Space closes";

function largeSample(look) {
  const tile = asShown(look.details.tile);
  const [plain, large] = [filmstripUrl(tile.id), overlaidUrl(tile.id)];
  const still = (frame, src) => h(".clip.still", { style: { "--frame": frame } }, h("img", { src, alt: "" }));
  const thumbnail = (_, frame) =>
    button(
      ".frame-button",
      {
        onclick: () => look.showFrame(frame),
        "aria-pressed": String(frame === look.frame),
        "aria-label": `Frame ${frame + 1}`,
      },
      still(frame, plain),
    );
  const moving = look.frame === null;
  return [
    h(
      ".tile.large",
      { "data-key": tile.id },
      moving ? h(".clip", null, h("img", { src: large, alt: "" })) : still(look.frame, large),
      h(".marks", null, marks(tile)),
      overlayProblem(),
    ),
    h(".frames", null, Array.from({ length: FRAMES }, thumbnail)),
    h(
      ".row",
      null,
      button("", { onclick: () => look.showFrame(moving ? 0 : null) }, moving ? "Pause" : "Play"),
      button("", { onclick: () => look.step(-1), title: "Previous sample" }, "‹"),
      button("", { onclick: () => look.step(1), title: "Next sample" }, "›"),
      h("span.faint.frame-number", null, !moving && `Frame ${look.frame + 1} of ${FRAMES}`),
    ),
    h(".row", null, overlayButtons()),
  ];
}

function historyEntry({ label, state: what, who, when, via }) {
  const decided = label || { unsure: "not sure" }[what] || what;
  const text =
    { withdrawn: `took back ${label || "a decision"}`, restored: `restored ${label || "a decision"}` }[what] ?? decided;
  const time = new Date(when).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return h("li", null, h("b", null, text), h("p.faint", null, `${who}, by ${via}`), h("p.faint", null, time));
}

function facts(look) {
  const { video, history } = look.details;
  const save = async ({ group, kind }) => {
    // Sending an unchanged group would turn one that was only assumed into a stated one.
    const changes = { video_id: video.id, kind, ...(group !== video.group_name && { group }) };
    await call("video", changes).then(
      () => notify("The video's group and kind are saved."),
      (error) => notify(error.message),
    );
    document.activeElement.closest("dialog")?.focus();
    look.load();
  };
  const fields = [
    field("Group", h("input", { name: "group", value: video.group_name, maxlength: 200 })),
    field("Kind", choice("kind", KINDS, video.kind)),
  ];
  return [
    h("h3", null, "Video"),
    h(
      "div",
      { "data-key": [video.id, video.group_name, video.kind].join() },
      form(".video-form", save, fields, h("button", null, "Save")),
    ),
    h("h3", null, "History"),
    history.length
      ? h("ol.history", null, history.toReversed().map(historyEntry))
      : h("p.faint", null, "Never labelled."),
  ];
}

/** What is being looked at, and what can be done to it. */
function newLook(sampleId) {
  const look = {
    sampleId,
    details: null,
    // Null while it plays.
    frame: null,
    // A stretch of the timeline, which takes the next decision in the sample's place.
    stretch: null,
    wholeVideo: false,
    async load() {
      const asked = look.sampleId;
      const details = await call("look", { sample_id: asked }).catch((error) => notify(error.message));
      if (details && asked === look.sampleId) look.details = details;
      changed();
    },
    open(id) {
      Object.assign(look, { sampleId: id, frame: null, stretch: null });
      const place = state.tiles.findIndex((tile) => tile.id === id);
      if (place >= 0) moveTo(place);
      return look.load();
    },
    step(by) {
      moveBy(by);
      look.open(tileAtCursor().id);
    },
    showFrame(frame) {
      look.frame = frame;
      changed();
    },
    decide(decision, via) {
      const { stretch } = look;
      look.stretch = null;
      if (stretch)
        return submit({ action: "stretch", via: "timeline", stretch: { ...stretch, decision } }).then(look.load);
      if (look.details?.tile.id === look.sampleId) labelSamples([look.sampleId], decision, via).then(look.load);
    },
    async redraw(window) {
      const { tile } = await call("redraw", { sample_id: look.sampleId, window });
      replaceTile(look.sampleId, tile);
      await look.open(tile.id);
    },
  };
  return look;
}

function keyInLook(look, event, close) {
  const stepFrame = (by) => look.showFrame(look.frame === null ? 0 : (look.frame + by + FRAMES) % FRAMES);
  const actions = new Map([
    [COMMANDS.left, () => stepFrame(-1)],
    [COMMANDS.right, () => stepFrame(1)],
    [COMMANDS.up, () => look.step(-1)],
    [COMMANDS.down, () => look.step(1)],
    [COMMANDS.accept, () => look.showFrame(look.frame === null ? 0 : null)],
    [COMMANDS.look, close],
    [COMMANDS.skeleton, () => toggleLayer("skeleton")],
    [COMMANDS.flow, () => toggleLayer("flow")],
    [COMMANDS.undo, () => reverse("undo").then(look.load)],
    [COMMANDS.redo, () => reverse("redo").then(look.load)],
  ]);
  return performInDialog(event, actions, look.decide);
}

export function openLookWith(layer) {
  toggleLayer(layer, true);
  openLook();
}

export function openLook() {
  const tile = tileAtCursor() ?? state.tiles.at(-1);
  if (!tile) return;
  const look = newLook(tile.id);
  const player = sourcePlayer(look);
  const [sample, side, tracks, bar] = [h(".look-sample"), h(".look-facts"), h(".timeline"), h(".bar.label-bar")];
  const unsubscribe = subscribe(() => {
    const note = state.lost || state.unsaved || state.notice;
    morph(bar, decisionButtons(look.decide), note ? h("span.caution", null, note) : h("span.faint", null, KEYS));
    if (!look.details) return;
    morph(sample, largeSample(look));
    morph(side, facts(look));
    morph(tracks, timeline(look));
    player.draw();
  });
  const dialog = openDialog({
    name: "look",
    title() {
      const { video, track, start_s, end_s } = look.details?.tile ?? tile;
      return [video, h("span.faint", null, ` track ${track} · ${clock(start_s)} to ${clock(end_s)}`)];
    },
    onKey: (event, typing) => !typing && keyInLook(look, event, dialog.close),
    onClose() {
      unsubscribe();
      player.stop();
    },
  });
  dialog.body.append(h(".look-top", null, sample, player.element, side), tracks, bar);
  look.open(tile.id);
}
