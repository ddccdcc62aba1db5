// Makes part of a page equal to a newly built copy, changing as little as it can. A node that stays
// keeps its focus, its scroll, its open menu and a click that has begun on it.

const HANDLERS = ["onclick", "onchange", "onkeydown", "onfocus", "onblur", "onpointerdown"];

/**
 * Nodes of one kind are paired in order.
 * @param {Node} node
 */
const kindOf = (node) =>
  node instanceof Element ? `${node.nodeName} ${node.id} ${node.classList[0]}` : node.nodeName;

/** @param {Element & ElementCSSInlineStyle} old @param {Element & ElementCSSInlineStyle} fresh */
function patchAttributes(old, fresh) {
  for (const name of old.getAttributeNames()) {
    // It is the reader who opens a <details>.
    if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) === value) continue;
    // A strict content security policy allows styles only through the object model.
    if (name === "style") old.style.cssText = value;
    else old.setAttribute(name, value);
  }
  for (const name of HANDLERS) {
    if (old[name] !== fresh[name]) old[name] = fresh[name];
  }
}

/** @param {Untyped} old @param {Untyped} fresh */
function patchNode(old, fresh) {
  if (old instanceof Text) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  const chosen = fresh.selectedIndex;
  patchAttributes(old, fresh);
  patchChildren(old, fresh);
  if (old instanceof HTMLSelectElement && old !== document.activeElement)
    old.selectedIndex = chosen;
}

/**
 * It takes nodes out of `fresh`.
 * @param {Element} old @param {Element} fresh
 */
export function patchChildren(old, fresh) {
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (let node = old.lastChild; node; node = node.previousSibling) {
    const kind = kindOf(node);
    if (!spare.get(kind)?.push(node)) spare.set(kind, [node]);
  }
  const pairs = [...fresh.childNodes].map((node) => ({
    node,
    twin: spare.get(kindOf(node))?.pop(),
  }));
  // Moving a node would take its focus away, so those in its way go first.
  for (const node of [...spare.values()].flat()) node.remove();
  let next = old.firstChild;
  for (const { node, twin } of pairs) {
    if (twin) patchNode(twin, node);
    if (twin && twin === next) next = twin.nextSibling;
    else old.insertBefore(twin ?? node, next);
  }
}
