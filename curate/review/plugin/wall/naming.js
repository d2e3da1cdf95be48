// The reviewer's name, which the log records and which undo goes by.

import { field, form, openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { changed, state } from "./state.js";
import { kept } from "./storage.js";

export function useName(who) {
  // The cookie names the author of edits made in FiftyOne's own editor.
  // biome-ignore lint/suspicious/noDocumentCookie: cookieStore needs HTTPS, which --host does not have.
  document.cookie = `curate-who-${state.opening.project}=${encodeURIComponent(who)}; path=/; samesite=strict`;
  changed({ who });
}

export function askName() {
  const save = ({ who }) => {
    const name = who.replace(/\p{C}/gu, "").trim();
    if (!name) return;
    kept.set("who", name);
    useName(name);
    dialog.close();
  };
  const input = () =>
    h("input", { name: "who", value: kept.get("who"), maxlength: 100, required: true, autofocus: true });
  const dialog = openDialog({
    name: "naming",
    title: "Who is reviewing?",
    draw: () => [
      h("p.faint", null, "Your name goes in the log with each label, and undo takes back only your own edits."),
      form(".row", save, field("Name", input()), h("button.primary", null, "Save")),
    ],
  });
}
