// Shows the screen that the address's fragment names, so that every screen has a link.

import { isAborted } from "../api/calls.js";
import { action, element, emptyState, fill, link } from "./controls.js";
import { dismissOldErrors, messageOf } from "./notices.js";

/**
 * @typedef {object} Visit
 * @property {string[]} parts What the route's pattern captured.
 * @property {URLSearchParams} query
 * @property {AbortSignal} signal Aborts when the user leaves the screen.
 *
 * @typedef {(visit: Visit) => any} Screen Gives the screen's nodes, or a promise of them.
 */

/** Has the event "shown" for each new screen. */
export const navigation = new EventTarget();

export const showAgain = () => dispatchEvent(new Event("hashchange"));

export function go(address, { replaces = false } = {}) {
  if (address === location.hash) showAgain();
  else if (replaces) location.replace(address);
  else location.hash = address;
}

/** Changes the address without showing the screen afresh. */
export const noteAddress = (address) => history.replaceState(null, "", address);

export const withQuery = (path, query) => `${path}?${new URLSearchParams(query)}`;

const unknownScreen = () =>
  emptyState("There is no such page", "The link may be incomplete.", link("#/", "Start", ".btn"));

const failedScreen = (error) =>
  emptyState(
    error?.code === "NOT_FOUND" ? "It is not here" : "This cannot be shown",
    messageOf(error),
    action("Try again", showAgain),
    link("#/experiments", "See the experiments", ".btn"),
  );

/** @param {[RegExp, Screen][]} routes */
export function startRouter(stage, routes) {
  let leaving = new AbortController();
  const show = async () => {
    dismissOldErrors();
    leaving.abort();
    leaving = new AbortController();
    const { signal } = leaving;
    const [path, query] = location.hash.slice(1).split(/\?(.*)/);
    const [pattern, screen] = routes.find(([each]) => each.test(path)) ?? [/^/, unknownScreen];
    fill(stage, element("p.loading.muted", "Loading…"));
    let nodes;
    try {
      const parts = pattern.exec(path)?.slice(1) ?? [];
      nodes = await screen({ parts, query: new URLSearchParams(query), signal });
    } catch (error) {
      if (!isAborted(error)) nodes = failedScreen(error);
    }
    if (signal.aborted) return;
    fill(stage, nodes);
    document.title = `${stage.querySelector("h1")?.textContent ?? "Simulation"} · manyrun`;
    scrollTo(0, 0);
    stage.focus({ preventScroll: true });
    navigation.dispatchEvent(new Event("shown"));
  };
  addEventListener("hashchange", show);
  show();
}
