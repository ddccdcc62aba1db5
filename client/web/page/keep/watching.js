// Follows a stored experiment to its end, through lost connections and restarts of the server.

import { replies } from "../api/calls.js";
import { pause } from "../shell/timing.js";

const RETRY_MS = { first: 250, most: 3000 };

/** A browser allows a server six connections, so a tab that is out of sight gives up its own. */
function whenVisibilityChanges(signal) {
  const changed = new AbortController();
  document.addEventListener("visibilitychange", () => changed.abort(), { once: true, signal });
  return changed.signal;
}

/**
 * @param {object} on
 * @param {(progress: any) => void} on.progress
 * @param {(report: any, isFinal: boolean) => void} on.report
 * @param {(isConnected: boolean) => void} on.connection
 */
export async function watch(id, on, signal) {
  let wait = RETRY_MS.first;
  for (;;) {
    const changed = whenVisibilityChanges(signal);
    const calling = AbortSignal.any([signal, changed]);
    try {
      if (document.hidden) await pause(2 ** 30, calling);
      for await (const reply of replies(
        "Watch?view=report",
        { id, statistics_only: true },
        calling,
      )) {
        wait = RETRY_MS.first;
        // The gateway may be up while the server behind it is not.
        on.connection(reply.outage === undefined);
        if (reply.progress) on.progress(reply.progress);
        if (reply.report) on.report(reply.report, Boolean(reply.final));
        if (reply.final) return;
      }
    } catch (/** @type {any} */ error) {
      signal.throwIfAborted();
      if (changed.aborted) continue;
      if (!["UNAVAILABLE", "RESOURCE_EXHAUSTED", "CANCELLED"].includes(error.code)) throw error;
    }
    on.connection(false);
    await pause(wait, signal);
    wait = Math.min(2 * wait, RETRY_MS.most);
  }
}
