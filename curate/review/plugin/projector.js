// A worker that decodes filmstrips and plays the wall's clips on one canvas.
//
// As images with CSS animations, a page could be decoded only once it was on screen, and each key paid for 48 layers.

const FRAMES = 10;
const LANES = 3;

// By URL: `arrival` settles once `bitmap` is there, or null for a filmstrip that cannot be had.
const strips = new Map();
let context;
let scene = { width: 0, height: 0, places: [] };
let wanted = [];
// The page before, which an undo returns to.
let earlier = [];
let frame = 0;
let timer;
let told = "";

const urlsOf = ({ places }) => places.map((place) => place.url);

function strip(url) {
  if (!strips.has(url)) {
    const entry = {};
    entry.arrival = fetch(url)
      .then((response) => response.blob())
      .then(createImageBitmap)
      .catch(() => null)
      .then((bitmap) => {
        entry.bitmap = bitmap;
      });
    strips.set(url, entry);
  }
  return strips.get(url);
}

function forgetUnwanted() {
  const needed = new Set([...wanted, ...earlier, ...urlsOf(scene)]);
  for (const [url, entry] of strips) {
    if (needed.has(url)) continue;
    strips.delete(url);
    entry.arrival.then(() => entry.bitmap?.close());
  }
}

function draw() {
  const fates = scene.places.map(({ url, x, y, width, height }) => {
    const { bitmap } = strip(url);
    if (!bitmap) return bitmap === null ? "missing" : "loading";
    const step = bitmap.width / FRAMES;
    context.drawImage(bitmap, frame * step, 0, step, bitmap.height, x, y, width, height);
    return "playing";
  });
  const news = `${scene.number} ${fates}`;
  if (news !== told) postMessage({ scene: scene.number, fates });
  told = news;
}

const JOBS = {
  start(canvas) {
    context = canvas.getContext("2d");
  },
  show(next) {
    if (String(urlsOf(next)) !== String(urlsOf(scene))) earlier = urlsOf(scene);
    scene = next;
    Object.assign(context.canvas, { width: scene.width, height: scene.height });
    forgetUnwanted();
    draw();
  },
  pace(ms) {
    clearInterval(timer);
    if (!ms) return;
    timer = setInterval(() => {
      frame = (frame + 1) % FRAMES;
      draw();
    }, ms);
  },
  async load(urls) {
    wanted = urls;
    // One that failed earlier may have done so only because the server was away.
    for (const url of urls) if (strips.get(url)?.bitmap === null) strips.delete(url);
    await Promise.all(urls.map((url) => strip(url).arrival));
  },
  /** A few at a time, so that the reviewer's keys never wait for a connection or a core. */
  async preload(urls) {
    wanted = urls;
    forgetUnwanted();
    const coming = urls.values();
    const lane = async () => {
      for (const url of coming) if (wanted === urls) await strip(url).arrival;
    };
    await Promise.all(Array.from({ length: LANES }, lane));
  },
};

self.onmessage = async ({ data: { job, details, ticket } }) => {
  await JOBS[job](details);
  postMessage({ ticket });
};
