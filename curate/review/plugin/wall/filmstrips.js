// The canvas behind the tiles, and the worker (../projector.js) that plays their filmstrips on it.

import { h } from "./dom.js";
import { pause } from "./server.js";

const PATIENCE_MS = 3000;

export const canvas = h("canvas");

const projector = new Worker(new URL("../projector.js", import.meta.url));
const waiting = new Map();
let tickets = 0;
let scene = { number: 0, clips: [] };

function ask(job, details, ...transferred) {
  projector.postMessage({ job, details, ticket: ++tickets }, transferred);
  return new Promise((resolve) => waiting.set(tickets, resolve));
}

projector.onmessage = ({ data }) => {
  // A clip's element hides the canvas until its own filmstrip plays there, so a caption never has another's clip.
  if (data.scene === scene.number)
    for (const [index, clip] of scene.clips.entries()) clip.dataset.fate = data.fates[index];
  waiting.get(data.ticket)?.();
  waiting.delete(data.ticket);
};

const offscreen = canvas.transferControlToOffscreen();
ask("start", offscreen, offscreen);

export const filmstripUrl = (sampleId) => `/curate/filmstrips/${sampleId}.jpg`;

/** Resolves when each is decoded or has failed, or when a slow line has had long enough. */
export const load = (urls) => Promise.race([ask("load", urls), pause(PATIENCE_MS)]);
export const preload = (urls) => ask("preload", urls);

let paced;

/** 0 holds the clips still. */
export function pace(frameMs) {
  if (frameMs !== paced) ask("pace", frameMs);
  paced = frameMs;
}

/** Play in each of these elements the filmstrip that its `data-url` names. */
export function project(clips) {
  const frame = canvas.getBoundingClientRect();
  const pixels = (length) => Math.round(length * devicePixelRatio);
  const places = clips.map((clip) => {
    const { left, top, width, height } = clip.getBoundingClientRect();
    const [x, y] = [left - frame.left, top - frame.top].map(pixels);
    return { url: clip.dataset.url, x, y, width: pixels(width), height: pixels(height) };
  });
  const number = scene.number + 1;
  const drawn = ask("show", { number, width: pixels(frame.width), height: pixels(frame.height), places });
  scene = { number, clips, drawn };
}

/** Resolves once the latest change of state is on the canvas. */
export const projected = () => Promise.resolve().then(() => scene.drawn);
