// Keeps unsaved files in the browser, and tells its other tabs of each change.

import { reportError } from "../shell/notices.js";

const STORE = "drafts";

const outcomeOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

export class DraftStore {
  #database;
  #channel;
  #writing = 0;
  #unkept = new Set();

  /** `onChange(path, draft)` hears of another tab's changes. */
  constructor(place, onChange) {
    this.name = `manyrun.${place}`;
    this.#channel = new BroadcastChannel(this.name);
    this.#channel.onmessage = ({ data }) => onChange(data.path, data.draft);
    addEventListener("beforeunload", (event) => {
      if (this.#writing > 0 || this.#unkept.size > 0) event.preventDefault();
    });
  }

  /** Gives the drafts, as {path, draft}. None, if the browser forbids storage. */
  async open() {
    try {
      const request = indexedDB.open(this.name);
      request.onupgradeneeded = () => request.result.createObjectStore(STORE, { keyPath: "path" });
      this.#database = await outcomeOf(request);
      return await outcomeOf(this.#database.transaction(STORE).objectStore(STORE).getAll());
    } catch {
      return [];
    }
  }

  /** An undefined draft removes it. */
  async put(path, draft) {
    this.#channel.postMessage({ path, draft });
    this.#unkept.delete(path);
    ++this.#writing;
    try {
      const transaction = this.#database.transaction(STORE, "readwrite");
      if (draft) transaction.objectStore(STORE).put({ path, draft });
      else transaction.objectStore(STORE).delete(path);
      transaction.commit();
      await new Promise((resolve, reject) => {
        transaction.oncomplete = resolve;
        transaction.onabort = reject;
      });
    } catch {
      if (!draft) return;
      this.#unkept.add(path);
      reportError("This browser cannot keep your changes. Save or download them before you leave.");
    } finally {
      --this.#writing;
    }
  }
}
