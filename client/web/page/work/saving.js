// Saving to the folder of `manyrun ui`, or downloading from a shared server's page.

import { session } from "../api/session.js";
import { action, callout, element, named } from "../shell/controls.js";
import { showDialog } from "../shell/dialogs.js";
import { download } from "../shell/exports.js";
import { messageOf, notify } from "../shell/notices.js";
import { folderOf, freeName, nameOf, relativePath, stemOf } from "./paths.js";
import { workspace } from "./workspace.js";

const unsavedPaths = () => workspace.openPaths.filter((path) => workspace.isDraft(path));

/** Both versions can be kept, but the one on disk is never written over. */
function resolveConflict(path) {
  const ending = path.slice(stemOf(path).length);
  const copy = freeName(`${stemOf(path)}_mine`, (stem) => workspace.has(stem + ending)) + ending;
  const takeTheirs = async () => {
    await workspace.refresh();
    await workspace.discard(path);
  };
  const keepBoth = async () => {
    await workspace.add(copy, workspace.blob(path));
    await workspace.save(copy);
    await takeTheirs();
    notify(`Saved your version as ${copy}.`);
  };
  return showDialog(
    `${nameOf(path)} has changed on disk`,
    element("p", "Something else has written to it since you began, so it was not saved."),
    [
      { label: `Save mine as ${nameOf(copy)}`, act: keepBoth },
      { label: "Discard mine", act: takeTheirs, classes: ".danger" },
    ],
  );
}

async function saveAll() {
  await workspace.refresh();
  const paths = unsavedPaths();
  if (paths.length === 0) return notify("Everything is saved.");
  const saved = [];
  for (const path of paths) {
    try {
      await workspace.save(path);
      saved.push(path);
    } catch (/** @type {any} */ error) {
      if (error.status !== 412) {
        return offerDownloads(`${path} was not saved. ${messageOf(error)}`, unsavedPaths());
      }
      await resolveConflict(path);
    }
  }
  if (saved.length > 0) notify(`Saved ${saved.join(", ")}.`);
}

/** If saving has failed, this gives the `fault`, and is a way to keep the work all the same. */
function offerDownloads(fault = "", paths = workspace.openPaths) {
  const folder = folderOf(workspace.spec?.path ?? "");
  const row = (path) =>
    element(
      "div.row.spread",
      element("code", named(relativePath(folder, path))),
      action("Download", () => download(nameOf(path), workspace.blob(path)), "", {
        "aria-label": `Download ${nameOf(path)}`,
      }),
    );
  const text = "They are kept only in this browser. Put them in one folder, under these names.";
  showDialog(
    "Your files",
    [fault && callout(".bad", fault), element("p.muted", text), paths.map(row)],
    [],
    "Close",
  );
}

/** "Save", which also says whether there is anything to save, or else "Download". */
export function saveButton(signal) {
  if (!session.hasFolder) return action("Download…", () => offerDownloads());
  const node = action("", saveAll, "", { title: "Ctrl+S" });
  const update = () => {
    const isSaved = unsavedPaths().length === 0;
    node.textContent = isSaved ? "Saved" : "Save";
    node.classList.toggle("unsaved", !isSaved);
  };
  update();
  workspace.onChange(update, signal);
  return node;
}

export function saveOnShortcut() {
  addEventListener("keydown", (event) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey) || !workspace.spec) return;
    event.preventDefault();
    if (event.repeat || document.querySelector("dialog[open]")) return;
    return session.hasFolder ? saveAll() : offerDownloads();
  });
}
