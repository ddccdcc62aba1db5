// Small pictures. Fonts differ too much to use their symbols.

const ICONS = {
  play: "M6 3.5v13l11-6.5z",
  pause: "M5 4h3.5v12H5zM11.5 4H15v12h-3.5z",
  previous: "M5 5h2v10H5zM15 5v10l-7.5-5z",
  next: "M13 5h2v10h-2zM5 5v10l7.5-5z",
  plus: "M9.2 4h1.6v5.2H16v1.6h-5.2V16H9.2v-5.2H4V9.2h5.2z",
  minus: "M4 9.2h12v1.6H4z",
  close: "M5.2 4 10 8.8 14.8 4 16 5.2 11.2 10l4.8 4.8-1.2 1.2-4.8-4.8L5.2 16 4 14.8 8.8 10 4 5.2z",
};

export function svgElement(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** Gives a button a picture in place of its text. @param {HTMLElement} node */
export function withIcon(node, icon, label) {
  if (node.title === label) return node;
  const picture = svgElement("path", { d: ICONS[icon] });
  node.replaceChildren(svgElement("svg", { viewBox: "0 0 20 20", "aria-hidden": true }, picture));
  node.classList.add("replay-icon");
  node.title = label;
  node.setAttribute("aria-label", label);
  return node;
}
