// Short messages over the page. An error stays until it is dismissed, or the user moves on.

import { isAborted } from "../api/calls.js";
import { element, make, removeButton } from "./controls.js";

const SHOWN_FOR_MS = 5000;

export const noticeBoard = make("div.notices", { "aria-live": "polite" });

export function notify(text) {
  const node = element("div.notice", element("span", text));
  noticeBoard.append(node);
  setTimeout(() => node.remove(), SHOWN_FOR_MS);
}

/** The server's messages start in lower case, and some with a name, which must stay as it is. */
export const messageOf = (error) =>
  (error?.message ?? String(error)).replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase());

/** Removes the errors that the user has had time to read. */
export function dismissOldErrors() {
  for (const node of noticeBoard.querySelectorAll(".read")) node.remove();
}

export function reportError(error) {
  // The dialog for signing in already explains a refused token.
  if (isAborted(error) || error?.code === "UNAUTHENTICATED") return;
  const text = messageOf(error);
  if ([...noticeBoard.children].some((node) => node.firstChild.textContent === text)) return;
  const node = make(
    "div.notice.bad",
    { role: "alert" },
    element("span", text),
    removeButton("Dismiss", () => node.remove()),
  );
  noticeBoard.append(node);
  setTimeout(() => node.classList.add("read"), SHOWN_FOR_MS);
}
