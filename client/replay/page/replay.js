// Plays one replication as an animation. It needs the global `dagre`, and replay.css.

import { element, fill } from "../../report/page/elements.js";
import { Session } from "./session.js";

/**
 * @typedef {object} Options
 * @property {string} [layoutKey] The name under which the browser keeps the layout.
 * @property {import("./data").SavedLayout} [layout] For when the browser has none.
 * @property {(layout: import("./data").SavedLayout) => void} [onSave] Adds "Save a copy".
 * @property {(file: string, line: number) => void} [onLine] Adds "Open in the editor". The file is
 *     empty for the model itself.
 * @property {boolean} [hasOneRange] The source has only the range that it gives first.
 */

/**
 * @param {HTMLElement} container
 * @param {import("./data").Source} source
 * @param {Options} options
 */
export function showReplay(container, source, options = {}) {
  const controller = new AbortController();
  const { signal } = controller;
  const message = element("p.replay-message", "Running the replication again…");
  message.setAttribute("role", "status");
  const root = element("div.replay", message);
  fill(container, root);

  async function start() {
    const first = await source.load();
    if (signal.aborted) return;
    if (!first.outline) throw new Error("the data has no outline");
    new Session(root, source, first, first.outline, options, signal);
  }
  start().catch((error) => {
    message.classList.add("replay-error");
    fill(message, `The replay could not be loaded: ${error?.message ?? error}`);
    fill(root, message);
  });
  return {
    destroy() {
      controller.abort();
      root.remove();
    },
  };
}
