// Signing in: by the one-time code in the link that `manyrun ui` prints, or by a token.

import { credentials } from "../api/calls.js";
import { session, TOKEN_KEY } from "../api/session.js";
import { element, field, make, textBox } from "./controls.js";
import { showDialog } from "./dialogs.js";
import { messageOf } from "./notices.js";
import { noteAddress, showAgain } from "./router.js";

const codeIn = (text) => /#code=([\w-]+)/.exec(text)?.[1];

/** Takes a code out of the address, so that it is not left in the history. */
function takeCode(addressAfter) {
  const code = codeIn(location.hash);
  if (code) noteAddress(addressAfter);
  return code;
}

/** Asks until the user has signed in: here, by opening a new link, or in another tab. */
async function askForToken(reason) {
  const box = textBox("", () => {}, { type: "password", autocomplete: "current-password" });
  const stays = make("input", { type: "checkbox" });
  const enter = async () => {
    const text = box.value.trim();
    const code = codeIn(text);
    if (code) return session.redeem(code);
    if (!/^[ -~]+$/.test(text)) throw new Error("Paste the whole token.");
    await session.enter(text).catch((error) => {
      throw error.code === "UNAUTHENTICATED" ? new Error("The server refused this token.") : error;
    });
    session.remember(stays.checked);
  };
  const content = element(
    "div.stack",
    reason && element("p", reason),
    field("Token", box, "Whoever runs this server can give you one."),
    element("label.check", stays, "Stay signed in on this computer"),
    element(
      "p.muted",
      "If you started ",
      element("code", "manyrun ui"),
      " yourself, press Enter in its terminal, and open the link that it prints.",
    ),
  );

  const done = new AbortController();
  const finish = () => content.closest("dialog")?.close("answered");
  const { signal } = done;
  addEventListener(
    "storage",
    ({ key, newValue }) => key === TOKEN_KEY && newValue && session.enter(newValue).then(finish),
    { signal },
  );
  addEventListener("signedin", finish, { signal });
  const answers = [{ label: "Sign in", act: enter }];
  while (!(await showDialog("Sign in to manyrun", content, answers, "")));
  done.abort();
}

export async function signIn() {
  // Opening a new link in this tab changes only the fragment, so the page is not loaded again.
  addEventListener("hashchange", async (event) => {
    const code = takeCode(event.oldURL ?? location.pathname);
    if (!code) return;
    event.stopImmediatePropagation();
    await session.redeem(code);
    dispatchEvent(new Event("signedin"));
  });

  const code = takeCode(location.pathname);
  let reason = "";
  if (code) {
    try {
      return await session.redeem(code);
    } catch (/** @type {any} */ error) {
      reason = error.status ? "This link has been used, or is too old." : messageOf(error);
    }
  }
  try {
    // A server may need no token.
    await session.enter(session.storedToken ?? "");
  } catch (/** @type {any} */ error) {
    await askForToken(error.code === "UNAUTHENTICATED" ? reason : messageOf(error));
  }
}

/** Asks again if the token stops working. The screen and its work stay as they are meanwhile. */
export function keepSignedIn() {
  const identity = () => ["name", "role", "folder_id"].map((key) => session.about[key]).join();
  const first = identity();
  const resume = () => (identity() === first ? showAgain() : location.reload());
  let isAsking = false;
  addEventListener("signedin", () => isAsking || resume());
  credentials.addEventListener("refused", async () => {
    if (isAsking) return;
    isAsking = true;
    const reason = session.hasFolder
      ? "manyrun ui has been restarted. Your work is still here."
      : "Your token is no longer accepted. Your work is still here.";
    const { storedToken } = session;
    // Another tab may have signed in already.
    const isNewer = storedToken && storedToken !== credentials.token;
    await (isNewer
      ? session.enter(storedToken).catch(() => askForToken(reason))
      : askForToken(reason));
    isAsking = false;
    resume();
  });
}
