// What a browser remembers of a project.

import { state } from "./state.js";

function shelf(storage) {
  const prefix = () => `curate:${state.opening.project}:`;
  return {
    get: (name) => JSON.parse(storage.getItem(prefix() + name)),
    remove: (name) => storage.removeItem(prefix() + name),
    names: () => Object.keys(storage).flatMap((key) => (key.startsWith(prefix()) ? key.slice(prefix().length) : [])),
    set(name, value) {
      try {
        storage.setItem(prefix() + name, JSON.stringify(value));
      } catch (error) {
        // With the storage full, an edit still waits in memory, and leaving the page asks first.
        console.warn(error);
      }
    },
  };
}

export const kept = shelf(localStorage);
export const keptInTab = shelf(sessionStorage);

export const randomId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
