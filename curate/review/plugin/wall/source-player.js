// The footage around a sample, with the person's box drawn in, and the crop's, which can be dragged.

import { button, drag, h, morph } from "./dom.js";
import { download } from "./server.js";
import { changed, state } from "./state.js";
import { clock } from "./words.js";

const CROP_SHAPE = 145 / 200;
const SMALLEST = 0.04;
// Between two instants of a track. Farther from any instant, the person is not being followed.
const NEAR_S = 0.25;

function setBox(element, [x1, y1, x2, y2]) {
  const [left, top, width, height] = [x1, y1, x2 - x1, y2 - y1].map((share) => `${100 * share}%`);
  Object.assign(element.style, { left, top, width, height });
}

function boxAt(boxes, time) {
  const after = boxes.find((row) => row[0] >= time) ?? boxes.at(-1);
  const before = boxes.findLast((row) => row[0] <= time) ?? after;
  if (!after || Math.min(Math.abs(after[0] - time), Math.abs(before[0] - time)) > NEAR_S) return null;
  const share = after === before ? 0 : (time - before[0]) / (after[0] - before[0]);
  return [1, 2, 3, 4].map((side) => before[side] + share * (after[side] - before[side]));
}

/** The box of a crop's shape that has one corner fixed and reaches towards the pointer. */
function boxFrom([x, y], [toX, toY], pictureShape) {
  const widthPerHeight = CROP_SHAPE / pictureShape;
  const height = Math.max(SMALLEST, Math.abs(toY - y), Math.abs(toX - x) / widthPerHeight);
  const [farX, farY] = [x + (toX < x ? -1 : 1) * height * widthPerHeight, y + (toY < y ? -1 : 1) * height];
  return [Math.min(x, farX), Math.min(y, farY), Math.max(x, farX), Math.max(y, farY)];
}

export function sourcePlayer(look) {
  const video = Object.assign(h("video", { loop: true, playsinline: true }), { muted: true });
  const corners = [0, 1, 2, 3].map((corner) => h(".corner", { "data-corner": corner }));
  const [person, crop, controls, time] = [h(".person-box"), h(".crop-box", null, corners), h(".row"), h("span.faint")];
  const picture = h(".picture", null, video, person, crop);
  const scrub = h("input", { type: "range", min: 0, max: 1, step: "any", "aria-label": "Time", tabindex: -1 });
  const stage = h(".stage", null, picture);
  const element = h(".look-source", null, stage, h(".row", null, scrub, time), controls);
  let [loadedId, shownFrame, draft, problem, cutting, animation] = [null, null, null, "", false, 0];

  const storedWindow = () => look.details.cut?.windows[look.frame ?? 0] ?? look.details.cut?.windows[0];
  const pictureShape = () => look.details.video.width / look.details.video.height;

  async function load(id) {
    [loadedId, shownFrame, draft, problem] = [id, null, null, "Loading the footage…"];
    URL.revokeObjectURL(video.src);
    video.removeAttribute("src");
    video.load();
    const content = await download(`sources/${id}.mp4`).catch((error) => error);
    if (loadedId !== id) return;
    problem = content instanceof Blob ? "" : content.message;
    if (!problem) Object.assign(video, { src: URL.createObjectURL(content), autoplay: true });
    changed();
  }

  function followVideo() {
    animation = requestAnimationFrame(followVideo);
    if (!look.details) return;
    const { source, tile } = look.details;
    const now = source.from_s + video.currentTime;
    const box = video.readyState ? boxAt(source.boxes, now) : null;
    person.hidden = !box;
    if (box) setBox(person, box);
    crop.classList.toggle("during", now >= tile.start_s - 0.03 && now <= tile.end_s + 0.03);
    scrub.value = video.currentTime / video.duration || 0;
    morph(time, clock(now));
  }

  scrub.oninput = () => {
    video.pause();
    if (video.duration) video.currentTime = scrub.value * video.duration;
  };
  scrub.onpointerup = () => scrub.closest("dialog").focus();

  picture.onpointerdown = (event) => {
    if (event.button || cutting || !storedWindow()) return;
    const { left, top, width, height } = picture.getBoundingClientRect();
    const at = ({ clientX, clientY }) => [(clientX - left) / width, (clientY - top) / height];
    const [box, start, corner] = [draft ?? storedWindow(), at(event), event.target.dataset.corner];
    const fixed = corner === undefined ? start : [box[corner % 2 ? 0 : 2], box[corner < 2 ? 3 : 1]];
    drag((moved) => {
      if (!draft && Math.hypot(moved.clientX - event.clientX, moved.clientY - event.clientY) < 4) return;
      const shift = (side, index) => side + at(moved)[index % 2] - start[index % 2];
      draft = event.target === crop ? box.map(shift) : boxFrom(fixed, at(moved), pictureShape());
      look.showFrame(look.frame ?? 4);
    });
  };

  async function cut() {
    cutting = true;
    changed();
    await look.redraw(draft).catch((error) => (problem = error.message));
    [cutting, draft] = [false, null];
    changed();
  }

  function cancel() {
    draft = null;
    changed();
  }

  /** A crop can reach beyond the picture, and its corners must stay within reach. */
  function fitPicture() {
    const [x1, y1, x2, y2] = storedWindow() ?? [0, 0, 1, 1];
    const [across, down] = [1 + 2 * Math.max(0, -x1, x2 - 1), 1 + 2 * Math.max(0, -y1, y2 - 1)];
    picture.style.width = `min(${100 / across}cqw, ${(100 * pictureShape()) / down}cqh)`;
    picture.style.aspectRatio = pictureShape();
  }

  function draw() {
    const { tile, cut: stored, source } = look.details;
    if (loadedId !== tile.id) load(tile.id);
    fitPicture();
    crop.hidden = !stored;
    if (stored) setBox(crop, draft ?? storedWindow());
    video.playbackRate = state.speed;
    if (video.src && shownFrame !== look.frame) {
      shownFrame = look.frame;
      if (shownFrame === null) video.play().catch(() => {});
      else {
        video.autoplay = false;
        video.pause();
        video.currentTime = (stored?.times_s[shownFrame] ?? tile.start_s) - source.from_s + 0.5 / source.fps;
      }
    }
    const buttons = [
      button(".primary", { onclick: cut, disabled: cutting }, cutting ? "Cutting…" : "Use this crop"),
      button("", { onclick: cancel, disabled: cutting }, "Cancel"),
    ];
    morph(
      controls,
      draft ? buttons : h("span.faint", null, problem || "Drag the orange box or its corners to correct the crop."),
    );
  }

  followVideo();
  return {
    element,
    draw,
    stop() {
      cancelAnimationFrame(animation);
      URL.revokeObjectURL(video.src);
      loadedId = null;
    },
  };
}
