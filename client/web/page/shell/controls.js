// The pieces that screens are made of. Text enters them only as text nodes.

import { element } from "../../../report/page/elements.js";

export { counted, fill, grouped, named } from "../../../report/page/elements.js";

/**
 * make("a.btn", {href}, "Text"). Names with a hyphen, `role` and `list` are set as attributes.
 * @returns {any}
 */
export function make(selector, properties = {}, ...children) {
  const node = element(selector, ...children);
  for (const [name, value] of Object.entries(properties)) {
    if (value === undefined) continue;
    if (/-|^role$|^list$/.test(name)) node.setAttribute(name, value);
    else node[name] = value;
  }
  return node;
}

export { element };

export const link = (href, label, classes = "") => make(`a${classes}`, { href }, label);

/** A button that ignores further presses until `act` has finished, and yet keeps the focus. */
export function action(label, act, classes = "", properties = {}) {
  const node = make(`button.btn${classes}`, { type: "button", ...properties }, label);
  node.onclick = async () => {
    if (node.hasAttribute("aria-busy")) return;
    node.setAttribute("aria-busy", "true");
    try {
      await act();
    } finally {
      node.removeAttribute("aria-busy");
    }
  };
  return node;
}

export const removeButton = (label, act) =>
  action("×", act, ".quiet.remove", { "aria-label": label, title: label });

export const textBox = (value, onInput, properties = {}) =>
  make("input.input", {
    type: "text",
    value,
    spellcheck: false,
    autocomplete: "off",
    autocapitalize: "off",
    oninput: (event) => onInput(event.target.value),
    ...properties,
  });

/** Each option is a value, or [value, label]. A `value` that is not among them is added. */
export function dropDown(options, value, onChoose, properties = {}) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  if (!pairs.some(([each]) => each === value)) pairs.unshift([value, value || "Choose…"]);
  const node = make(
    "select.input",
    { onchange: () => onChoose(node.value), ...properties },
    pairs.map(([each, label]) => make("option", { value: each }, label)),
  );
  node.value = value;
  return node;
}

let lastId = 0;
export const newId = () => `part-${++lastId}`;

/** Gives a control a visible label, and perhaps a line of help that is read out with it. */
export function field(label, control, help = "") {
  control.id ||= newId();
  const hint = help && make("small.muted", { id: newId() }, help);
  if (hint) control.setAttribute("aria-describedby", hint.id);
  return element("div.field", make("label", { htmlFor: control.id }, label), control, hint);
}

export const card = (title, ...children) => element("section.card", element("h2", title), children);

/** The top of a screen. Its title also names the browser's tab. */
export const heading = (title, subtitle, ...actions) =>
  element(
    "div.heading",
    element("div", element("h1", title), element("p.muted", subtitle)),
    element("div.row", actions),
  );

export const emptyState = (title, text, ...actions) =>
  element("div.empty", element("h1", title), element("p.muted", text), element("div.row", actions));

/** `kind` is "", ".warning" or ".bad". */
export const callout = (kind, ...children) => element(`div.callout${kind}`, children);

/** Lets the keyboard scroll something that may be wider than the screen. */
export const scroller = (label, child) =>
  make("div.scroller", { tabIndex: 0, role: "region", "aria-label": label }, child);

/** Replaces a node's children, and keeps the focus and the caret on the same control. */
export function redraw(node, ...children) {
  const controls = () => [...node.querySelectorAll("a, button, input, select, summary")];
  const nameOf = (control) =>
    `${control.name} ${control.getAttribute("aria-label") ?? (control.labels?.[0] ?? control).textContent}`;
  const active = /** @type {any} */ (document.activeElement);
  const index = controls().indexOf(active);
  const name = index >= 0 && nameOf(active);
  const namesakes = () => (name ? controls().filter((control) => nameOf(control) === name) : []);
  const place = namesakes().indexOf(active);
  node.replaceChildren(...element("div", children).childNodes);
  if (index < 0) return;
  const now = controls();
  const same = namesakes()[place];
  (same ?? now[Math.min(index, now.length - 1)])?.focus({ preventScroll: true });
  if (same?.type === "text") same.setSelectionRange(active.selectionStart, active.selectionEnd);
}
