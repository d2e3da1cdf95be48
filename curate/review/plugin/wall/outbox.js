// Edits on their way to the catalog. One request is in flight at a time, so they arrive in order. Each stays in the
// browser's storage until it is acknowledged, and the server knows it by its number if it is sent twice.

import { call, pause } from "./server.js";
import { changed, notify, state, updateTiles } from "./state.js";
import { kept, randomId } from "./storage.js";

const BATCH = 200;
const RETRY_MS = 1000;
const TIMEOUT_MS = 15000;

const sender = randomId();
const waiting = [];
// The latest unsaved decision about each sample.
const unsaved = new Map();
let made = 0;
let sending = false;

const storageName = (entry) => `edit:${entry.sender}:${entry.edit.number}`;

export const waitingEdits = () => waiting.length;
export const unsavedDecision = (sampleId) => unsaved.get(sampleId)?.decision;

function enqueue(entry) {
  waiting.push(entry);
  for (const [sampleId, decision] of entry.edit.decisions ?? []) unsaved.set(sampleId, { decision, entry });
}

/** Resolves with the edit's outcome once it is durable. */
export function submit(edit) {
  const entry = { sender, madeAt: Date.now(), edit: { ...edit, number: ++made, who: state.who } };
  kept.set(storageName(entry), entry);
  enqueue(entry);
  changed();
  send();
  return new Promise((resolve) => (entry.resolve = resolve));
}

/** Send what an earlier page left unsaved. */
export function resumeOutbox() {
  const entries = kept.names().flatMap((name) => (name.startsWith("edit:") && kept.get(name)) || []);
  const bySender = Map.groupBy(entries, (entry) => entry.sender);
  const runs = [...bySender.values()].map((run) => run.sort((a, b) => a.edit.number - b.edit.number));
  runs.sort((a, b) => a[0].madeAt - b[0].madeAt);
  runs.flat().forEach(enqueue);
  window.addEventListener("beforeunload", (event) => waiting.length && event.preventDefault());
  return send();
}

async function send() {
  if (sending) return;
  sending = true;
  while (waiting.length) {
    const from = waiting[0].sender;
    const batch = waiting.slice(0, BATCH).filter((entry) => entry.sender === from);
    try {
      const body = { project: state.opening.project, sender: from, edits: batch.map((entry) => entry.edit) };
      acknowledge(batch, await call("edits", body, { timeoutMs: TIMEOUT_MS }));
    } catch (error) {
      changed({ unsaved: error.message });
      await pause(RETRY_MS);
    }
  }
  sending = false;
}

function acknowledge(batch, answer) {
  waiting.splice(0, batch.length);
  for (const entry of batch) {
    kept.remove(storageName(entry));
    for (const [id] of entry.edit.decisions ?? []) if (unsaved.get(id)?.entry === entry) unsaved.delete(id);
    const outcome = answer.outcomes.find((each) => each.number === entry.edit.number) ?? { changed: [], count: 0 };
    if (outcome.refused) notify(outcome.refused);
    entry.resolve?.(outcome);
  }
  updateTiles(answer.tiles);
  changed({ unsaved: "" });
}
