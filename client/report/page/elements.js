// Pieces of the page. Text enters it only as text nodes, so a user's names are never markup.

/**
 * element("p.faint", "Some ", element("b", "text")). Lists are flattened, and false is left out.
 * @param {string} selector
 * @param {...unknown} children
 */
export function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length > 0) node.classList.add(...classes);
  fill(node, children);
  return node;
}

/** @param {Element} node @param {...Untyped} children */
export function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) node.append(child);
  }
}

// Isolated, so that a right-to-left name does not reorder the figures around it.
export const named = (name) => element("bdi", name);
export const strong = (name) => element("b", named(name));
export const inQuotes = (name) => element("q", named(name));
/** Without the noise of binary fractions, as in 0.30000000000000004. */
export const tidy = (number) => String(Number(number.toPrecision(12)));
export const grouped = (count) => count.toLocaleString("en");
export const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {unknown[]} phrases */
export function listed(phrases) {
  const joint = (i) => (i === 0 ? "" : i < phrases.length - 1 ? ", " : " and ");
  return phrases.map((phrase, i) => [joint(i), phrase]);
}

/** @param {string} selector @param {unknown} label @param {(event: MouseEvent) => void} onClick */
export function button(selector, label, onClick) {
  return Object.assign(element(selector, label), { type: "button", onclick: onClick });
}

/**
 * @param {string} id @param {unknown} title @param {unknown} explanation
 * @param {...unknown} children
 */
export function section(id, title, explanation, ...children) {
  const node = element("section", element("h2", title), element("p.faint", explanation), children);
  return Object.assign(node, { id });
}

/** @param {{name: string, colour: string}[]} entries */
export function legend(entries) {
  return element(
    "div.legend",
    entries.map(({ name, colour }) => element("span", swatch(colour), named(name))),
  );
}

/** @param {string} colour */
export function swatch(colour) {
  const node = element("i.swatch");
  node.style.background = colour;
  return node;
}
