// Filmstrips, fetched ahead of the page that shows them.

const KEPT = 300;
const PATIENCE_MS = 3000;
// Holding an image keeps it in the browser's memory.
const held = new Map();

export const filmstripUrl = (sampleId) => `/curate/filmstrips/${sampleId}.jpg`;

/** Resolves when each has arrived or failed, or when a slow line has had long enough. */
export function preload(urls, fetchPriority) {
  const arrivals = urls.map((src) => {
    if (!held.has(src)) {
      const image = Object.assign(new Image(), { fetchPriority, src });
      const arrived = new Promise((resolve) => {
        image.onload = resolve;
        image.onerror = () => resolve(held.delete(src));
      });
      held.set(src, { image, arrived });
      if (held.size > KEPT) held.delete(held.keys().next().value);
    }
    return held.get(src).arrived;
  });
  return Promise.race([Promise.all(arrivals), new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]);
}
