// Building and updating elements. Text always goes in as text, so no name can become markup.

const SVG = "http://www.w3.org/2000/svg";
const SVG_TAGS = ["svg", "polyline"];

/** `h("button.primary", { onclick }, "Save")`. Children that are null or false are left out. */
export function h(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = SVG_TAGS.includes(tag) ? document.createElementNS(SVG, tag) : document.createElement(tag || "div");
  if (classes.length) element.classList.add(...classes);
  element.handlers = {};
  for (const [name, value] of Object.entries(properties ?? {})) {
    if (name.startsWith("on")) element[name] = element.handlers[name] = value;
    else if (name === "style") for (const pair of Object.entries(value)) element.style.setProperty(...pair);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

function present(children) {
  return children.flat(Infinity).filter((child) => child != null && child !== false && child !== "");
}

/** Make `parent` hold these children while keeping its own elements, and so the focus, typed text and any click. */
export function morph(parent, ...children) {
  const wanted = present(children).map((child) => (child instanceof Node ? child : new Text(child)));
  wanted.forEach((next, index) => {
    const old = parent.childNodes[index];
    if (!old) parent.append(next);
    else if (old.nodeName !== next.nodeName || old.dataset?.key !== next.dataset?.key) old.replaceWith(next);
    else if (old instanceof Element) morphElement(old, next);
    else if (old.data !== next.data) old.data = next.data;
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}

function morphElement(old, next) {
  for (const name of old.getAttributeNames()) if (!next.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of next.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  for (const name in { ...old.handlers, ...next.handlers }) old[name] = next.handlers[name] ?? null;
  old.handlers = next.handlers;
  morph(old, ...next.childNodes);
}

/** A button that takes no focus from a click, so that Enter and Space keep their meaning on the wall. */
export function button(classes, properties, ...children) {
  const onmousedown = (event) => event.preventDefault();
  return h(`button${classes}`, { type: "button", onmousedown, ...properties }, ...children);
}

/** Follow the pointer from a press until it is released. */
export function drag(onMove, onEnd) {
  const finished = new AbortController();
  const options = { signal: finished.signal };
  const end = (event) => {
    finished.abort();
    onEnd?.(event);
  };
  window.addEventListener("pointermove", onMove, options);
  window.addEventListener("pointerup", end, options);
  window.addEventListener("pointercancel", end, options);
}
