// The user's files: drafts, which the browser keeps, laid over the folder of `manyrun ui`.
//
// A shared server has no folder, so there every file is a draft. A draft remembers the ETag of the
// file that it began from, which lets the gateway refuse to save over anything newer. The workspace
// has the event "change", whose `detail.isExternal` says that the page's controls did not cause it.

import { encodePath, request } from "../api/calls.js";
import { ifStorable, session } from "../api/session.js";
import { reportError } from "../shell/notices.js";
import { SpecDocument } from "../spec/spec_document.js";
import { DraftStore } from "./draft_store.js";
import { readContents, toBlob } from "./file_contents.js";
import { folderOf, isModel, isSpec, isUsable, joinPath } from "./paths.js";

/** @typedef {import("./file_contents.js").Contents & {etag?: string, isEdited?: boolean}} Version */

class Workspace extends EventTarget {
  /** @type {Map<string, Version>} */
  #drafts = new Map();
  /** @type {Map<string, Version>} The contents are absent until they are loaded. */
  #disk = new Map();
  /** Whether the folder has more files than the gateway lists. */
  isTruncated = false;
  #store;
  #entry;

  async restore() {
    const { folder_id: folderId, folder, name } = session.about;
    const place = session.hasFolder ? `folder.${folderId ?? folder}` : `user.${name ?? ""}`;
    this.#store = new DraftStore(place, (path, draft) => {
      if (draft) this.#drafts.set(path, draft);
      else this.#drafts.delete(path);
      this.announce();
      if (!draft) this.refresh();
    });
    for (const { path, draft } of await this.#store.open()) this.#drafts.set(path, draft);
    const key = this.#store.name;
    const entry = ifStorable(() => sessionStorage.getItem(key) ?? localStorage.getItem(key));
    if (entry) this.#entry = new SpecDocument(this, entry);
    // The next `manyrun ui` may have another port, where the browser does not show these drafts.
    addEventListener("beforeunload", (event) => {
      const hasEdits = [...this.#drafts.values()].some((draft) => draft.isEdited);
      if (session.hasFolder && hasEdits) event.preventDefault();
    });
    addEventListener("focus", () => this.refresh());
    await this.refresh();
  }

  /** @returns {SpecDocument | undefined} The open spec. */
  get spec() {
    return this.#entry && this.has(this.#entry.path) ? this.#entry : undefined;
  }

  async openSpec(path) {
    await this.load(path);
    this.#entry = new SpecDocument(this, path);
    ifStorable(() => {
      for (const storage of [sessionStorage, localStorage]) storage.setItem(this.#store.name, path);
    });
  }

  get paths() {
    return [...new Set([...this.#disk.keys(), ...this.#drafts.keys()])].sort();
  }

  get draftPaths() {
    return [...this.#drafts.keys()].sort();
  }

  /** The open spec's model, its modules, the spec and its data, whether or not they exist. */
  get neededPaths() {
    const { spec } = this;
    if (!spec) return [];
    const sources = new Set(spec.modelPath ? [spec.modelPath] : []);
    for (const source of sources) {
      const imports = (this.text(source) ?? "").matchAll(/^\s*(?:from (\S+)|import ([^#\n]+))/gm);
      const names = [...imports].flatMap((match) => (match[1] ?? match[2]).split(/[\s,]+/));
      for (const file of names.flatMap((name) => [`${name}.sim`, `${name}.py`])) {
        const path = joinPath(folderOf(source), file);
        if (this.has(path)) sources.add(path);
      }
    }
    return [...new Set([...sources, spec.path, ...spec.dataPaths])];
  }

  /** Those that exist, and any other drafts beside the spec, such as a module not yet imported. */
  get openPaths() {
    const folder = folderOf(this.spec?.path ?? "");
    const beside = this.draftPaths.filter((path) => folderOf(path) === folder && !isSpec(path));
    return [...new Set([...this.neededPaths.filter((path) => this.has(path)), ...beside])];
  }

  has(path) {
    return this.#drafts.has(path) || this.#disk.has(path);
  }

  isDraft(path) {
    return this.#drafts.has(path);
  }

  isOnDisk(path) {
    return this.#disk.has(path);
  }

  text(path) {
    return this.#version(path)?.text;
  }

  blob(path) {
    return toBlob(this.#version(path) ?? {});
  }

  /** Reads a file from the folder, unless the page has it already. */
  async load(path) {
    const version = this.#version(path);
    if (!version || version.bytes || version.text !== undefined) return;
    const response = await request(`files/${encodePath(path)}`);
    const etag = response.headers.get("ETag") ?? undefined;
    this.#disk.set(path, { ...(await readContents(path, await response.blob())), etag });
  }

  /** Catches up with the folder. Without the server, the page carries on with what it has. */
  async refresh() {
    if (!session.hasFolder) return;
    try {
      const before = this.#disk;
      const { files, truncated } = await (await request("files")).json();
      this.isTruncated = truncated;
      const after = new Map();
      let hasChanged = false;
      for (const { path, etag } of files.filter((file) => isUsable(file.path))) {
        const known = before.get(path);
        hasChanged ||= known?.etag !== etag;
        after.set(path, known?.etag === etag ? known : { etag });
      }
      this.#disk = after;
      const wasLoaded = [...before].filter(([, version]) => version.text !== undefined);
      await Promise.all(wasLoaded.map(([path]) => this.load(path)));
      await this.#loadSources();
      if (hasChanged || after.size !== before.size) this.announce();
    } catch (/** @type {any} */ error) {
      if (error.code !== "UNAVAILABLE") reportError(error);
    }
  }

  write(path, text) {
    const old = this.#version(path);
    if (old?.text === text) return;
    const isAsOnDisk = this.#disk.get(path)?.text === text;
    this.#setDraft(
      path,
      isAsOnDisk ? undefined : { ...old, bytes: undefined, text, isEdited: Boolean(old) },
    );
    this.announce({ isExternal: false });
  }

  async add(path, blob) {
    const etag = this.#version(path)?.etag;
    this.#setDraft(path, { ...(await readContents(path, blob)), etag });
    this.announce();
  }

  /** Goes back to the file on disk, if there is one. */
  async discard(path) {
    this.#setDraft(path, undefined);
    await this.load(path);
    this.announce();
  }

  /** Fails with the status 412 if the disk has changed since the draft began. */
  async save(path) {
    const draft = this.#drafts.get(path);
    if (!draft) return;
    // Saving again what was deleted meanwhile loses nobody's work.
    const expected = this.#disk.has(path) && draft.etag;
    const response = await request(`files/${encodePath(path)}`, {
      method: "PUT",
      headers: expected ? { "If-Match": expected } : { "If-None-Match": "*" },
      body: toBlob(draft),
    });
    const etag = response.headers.get("ETag") ?? undefined;
    this.#disk.set(path, { ...draft, etag });
    // The user may have typed on meanwhile.
    const latest = this.#drafts.get(path);
    this.#setDraft(path, latest && latest !== draft ? { ...latest, etag } : undefined);
    this.announce({ isExternal: false });
  }

  // Each file that is loaded may name more.
  async #loadSources() {
    const loaded = new Set();
    for (;;) {
      const isSource = (path) => isModel(path) || path === this.spec?.path;
      const next = this.neededPaths.filter((path) => isSource(path) && !loaded.has(path));
      if (next.length === 0) return;
      await Promise.all(next.map((path) => loaded.add(path) && this.load(path)));
    }
  }

  #version(path) {
    return this.#drafts.get(path) ?? this.#disk.get(path);
  }

  #setDraft(path, draft) {
    if (draft) this.#drafts.set(path, draft);
    else this.#drafts.delete(path);
    this.#store.put(path, draft);
  }

  announce({ isExternal = true } = {}) {
    this.dispatchEvent(new CustomEvent("change", { detail: { isExternal } }));
  }

  /** @param {(isExternal: boolean) => unknown} listener */
  onChange(listener, signal) {
    const handle = (event) => this.spec && listener(event.detail.isExternal);
    this.addEventListener("change", handle, { signal });
  }
}

export const workspace = new Workspace();
