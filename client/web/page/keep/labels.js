// How a stored experiment's state, time and owner are put in words.

import { session } from "../api/session.js";
import { element, make } from "../shell/controls.js";

const STATES = {
  QUEUED: "Queued",
  RUNNING: "Running",
  DONE: "Done",
  FAILED: "Failed",
  CANCELLED: "Cancelled",
};

export const isActive = ({ state }) => state === "RUNNING" || state === "QUEUED";

export const stateBadge = ({ state }) =>
  element(`span.badge.${state.toLowerCase()}`, STATES[state] ?? state);

export function timeLabel(timestamp) {
  const style = /** @type {const} */ ({ dateStyle: "medium", timeStyle: "short" });
  return make("time", { dateTime: timestamp }, new Date(timestamp).toLocaleString([], style));
}

export const ownerOf = ({ owner }) => owner || (session.hasFolder ? "" : "admin");

export const shortId = (id) => id.slice(0, 8);
