// Adding, renaming and merging classes.

import { choice, field, form, openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { pulse } from "./pulse.js";
import { call } from "./server.js";
import { state } from "./state.js";

const OTHER_ID = 0;

export function openClasses() {
  const change = (action) => (fields, element) => {
    const warning = `Every ${fields.name} label will count as ${fields.to}. Undo cannot take this back.`;
    if (action === "merge" && !window.confirm(warning)) return;
    dialog.attempt(async () => {
      await call("class", { action, ...fields });
      await pulse();
      element.reset();
    });
  };
  const text = (name, required = true) => h("input", { name, required, maxlength: required ? 100 : 500 });
  const draw = () => {
    const names = state.classes.map((each) => each.name);
    const own = state.classes.filter((each) => each.id !== OTHER_ID).map((each) => each.name);
    return [
      h("p", null, names.join(" · ")),
      form(
        ".row",
        change("add"),
        field("New class", text("name")),
        field("Description", text("description", false)),
        h("button", null, "Add"),
      ),
      form(
        ".row",
        change("rename"),
        field("Rename", choice("name", own)),
        field("New name", text("to")),
        h("button", null, "Rename"),
      ),
      form(
        ".row",
        change("merge"),
        field("Merge", choice("name", own)),
        field("Into", choice("to", names, names.at(-1))),
        h("button", null, "Merge"),
      ),
      h("p.faint", null, "The history and old versions stay as they are. Keys and targets are set in curate.toml."),
    ];
  };
  const dialog = openDialog({ name: "classes", title: "Classes", draw });
}
