// Waiting, and work of which only the latest matters.

import { reportError } from "./notices.js";

/** Fails as soon as the signal aborts. */
export function pause(milliseconds, signal) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const onAbort = () => reject(signal.reason);
    signal.addEventListener("abort", onAbort, { once: true });
    setTimeout(() => {
      signal.removeEventListener("abort", onAbort);
      resolve(undefined);
    }, milliseconds);
  });
}

/**
 * Gives a function that starts `task` after a delay, and aborts the one that it started before.
 * @param {(signal: AbortSignal) => Promise<unknown>} task
 * @param {AbortSignal} lifetime Aborts any that is left.
 */
export function latestOnly(task, lifetime) {
  let current = new AbortController();
  lifetime.addEventListener("abort", () => current.abort());
  return (delay = 0) => {
    current.abort();
    if (lifetime.aborted) return Promise.resolve();
    current = new AbortController();
    const { signal } = current;
    return pause(delay, signal)
      .then(() => task(signal))
      .catch(reportError);
  };
}
