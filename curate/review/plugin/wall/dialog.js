// Dialogs over the wall, one above another.

import { button, h, morph } from "./dom.js";
import { changed, subscribe } from "./state.js";

const open = [];

export const topDialog = () => open.at(-1);

/** `draw(dialog)` gives its content, again at each change. `onKey(event)` says whether it used a key. */
export function openDialog({ name, title, draw, onKey, onClose }) {
  const body = h(".dialog-body");
  const refusal = h("p.error.refusal", { role: "alert" });
  const heading = h("h2");
  const dismiss = button(".quiet", { onclick: () => dialog.close(), "aria-label": "Close" }, "✕");
  const element = h(`dialog.curate.${name}`, { tabindex: -1 }, h("header", null, heading, dismiss), body, refusal);
  const redraw = () => {
    morph(heading, typeof title === "function" ? title(dialog) : title);
    if (draw) morph(body, draw(dialog));
    element.ariaBusy = dialog.busy;
    morph(refusal, dialog.error);
  };
  const unsubscribe = subscribe(redraw);
  const dialog = {
    body,
    onKey,
    error: "",
    busy: false,
    close() {
      if (!open.includes(dialog)) return;
      open.splice(open.indexOf(dialog), 1);
      unsubscribe();
      element.close();
      element.remove();
      onClose?.();
      changed();
    },
    /** Run a request, and show its refusal in the dialog. */
    async attempt(request) {
      if (dialog.busy) return;
      Object.assign(dialog, { busy: true, error: "" });
      changed();
      await request().catch((error) => (dialog.error = error.message));
      dialog.busy = false;
      changed();
    },
  };
  element.onclose = dialog.close;
  element.onpointerdown = (event) => event.target === element && dialog.close();
  open.push(dialog);
  redraw();
  changed();
  document.body.append(element);
  element.showModal();
  (element.querySelector("[autofocus]") ?? element).focus();
  return dialog;
}

/** A form whose fields reach `onSubmit` as an object, followed by the form itself. */
export function form(selector, onSubmit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    onSubmit(Object.fromEntries(new FormData(event.target, event.submitter)), event.target);
  };
  return h(`form${selector}`, { onsubmit, autocomplete: "off" }, ...children);
}

export const field = (label, control) => h("label.field", null, h("span", null, label), control);

export function choice(name, values, chosen, properties) {
  const options = values.map((value) => h("option", { value, selected: value === chosen }, value));
  return h("select", { name, ...properties }, options);
}
