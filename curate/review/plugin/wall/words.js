// Numbers and states as a reviewer reads them.

export const number = (value) => value.toLocaleString("en");
export const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(100 * share)}%`;
export const points = (share) => `${share < 0 ? "−" : "+"}${Math.abs(100 * share).toFixed(1)}`;
export const clock = (seconds) => `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(1).padStart(4, "0")}`;

export const SPLITS = ["train", "val", "test"];

export const FLAWS = {
  "cut-off": "Part of the person is out of the picture.",
  small: "The person is only a few pixels high.",
  blurred: "The crop is blurred.",
  identity: "The track may pass from one person to another.",
};

// Each state has a sign and a word, so that colour is never the only cue.
export const STATES = {
  reviewed: { sign: "✓", word: "reviewed" },
  imported: { sign: "○", word: "imported, unchecked" },
  proposed: { sign: "?", word: "proposed" },
  unlabelled: { sign: "", word: "unlabelled" },
  unsure: { sign: "?", word: "not sure" },
  conflict: { sign: "!", word: "conflict" },
  rejected: { sign: "✕", word: "rejected" },
};
