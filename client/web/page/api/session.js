// Who the user is, and what kind of server this is.

import { credentials, post, request } from "./calls.js";

export const TOKEN_KEY = "manyrun.token";

/** Uses storage that a browser may forbid. The page then works, but forgets. */
export function ifStorable(use) {
  try {
    return use();
  } catch {
    return undefined;
  }
}

class Session {
  /** @type {any} The reply of /api/about. */
  about = {};

  get canRun() {
    return this.about.role !== "view";
  }

  get hasFolder() {
    return !this.about.shared;
  }

  get storedToken() {
    return ifStorable(() => sessionStorage.getItem(TOKEN_KEY) ?? localStorage.getItem(TOKEN_KEY));
  }

  mayChange({ owner = "" }) {
    return this.about.role === "admin" || (this.canRun && owner === this.about.name);
  }

  /** Fails if the server refuses the token. */
  async enter(token) {
    credentials.token = token;
    this.about = await (await request("about")).json();
  }

  /** Keeps the token for this tab, or for every tab of the browser. */
  remember(isForAllTabs) {
    this.forget();
    ifStorable(() =>
      (isForAllTabs ? localStorage : sessionStorage).setItem(TOKEN_KEY, credentials.token),
    );
  }

  /** Trades the code that `manyrun ui` printed for a token. */
  async redeem(code) {
    const { token } = await (await post("session", { code })).json();
    await this.enter(token);
    this.remember(true);
  }

  forget() {
    ifStorable(() => {
      sessionStorage.removeItem(TOKEN_KEY);
      localStorage.removeItem(TOKEN_KEY);
    });
  }
}

export const session = new Session();
