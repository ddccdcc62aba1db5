// The script of the file that `manyrun trace --format html` writes.

import { element, fill, named } from "../../report/page/elements.js";
import { showReplay } from "./replay.js";

const find = (selector, /** @type {ParentNode} */ within = document) =>
  within.querySelector(selector);
const data = JSON.parse(find("#data").textContent);
const { title, scenario, replication } = data.outline;
const layoutText = find("#layout").textContent;

/** Downloads this file with the layout inside, so that it looks the same on another machine. */
function saveCopy(layout) {
  const copy = /** @type {Element} */ (document.documentElement.cloneNode(true));
  for (const node of copy.querySelectorAll("header, main")) fill(node);
  fill(find("#layout", copy), JSON.stringify(layout).replaceAll("<", "\\u003c"));
  const file = new Blob(["<!doctype html>\n", copy.outerHTML], { type: "text/html" });
  const href = URL.createObjectURL(file);
  Object.assign(element("a"), { href, download: "replay.html" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

document.title = `${title}: replay`;
fill(
  find("header"),
  element("h1", named(title)),
  element("p", "Scenario ", named(scenario), `, replication ${replication}`),
);
showReplay(
  find("main"),
  { load: async () => data },
  {
    // A copy's own layout must not lose to one that this browser kept for the original.
    layoutKey: `${title} ${layoutText}`,
    layout: JSON.parse(layoutText),
    onSave: saveCopy,
    hasOneRange: true,
  },
);
