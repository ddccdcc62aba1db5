// Keeps a layout in the browser. Its storage may be full or forbidden, and then a layout lasts only
// as long as the page.

const itemName = (key) => `manyrun.replay.layout.${key}`;

/** @returns {import("./data").SavedLayout | undefined} */
export function loadLayout(key) {
  try {
    return JSON.parse(localStorage.getItem(itemName(key)) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

export function saveLayout(key, layout) {
  try {
    localStorage.setItem(itemName(key), JSON.stringify(layout));
  } catch {}
}
