// Files that the user drops on the page, or chooses.

import { counted, make } from "../shell/controls.js";
import { confirmLoss } from "../shell/dialogs.js";
import { notify, reportError } from "../shell/notices.js";
import { showAgain } from "../shell/router.js";
import { SpecDocument } from "../spec/spec_document.js";
import { readContents } from "./file_contents.js";
import { openFile } from "./opening.js";
import { folderOf, isModel, isSpec, isUsable, joinPath, nameOf, stemOf } from "./paths.js";
import { workspace } from "./workspace.js";

const MOST_FILES = 500;
const MOST_MEGABYTES = 64;

/** @typedef {{path: string, file: File}} Arrival */

/** @param {Arrival[]} arrivals */
function usableAmong(arrivals) {
  const isTooLarge = ({ file }) => file.size > MOST_MEGABYTES * 1e6;
  const refuse = (refused, why) => {
    const names = refused.slice(0, 5).map(({ path }) => path);
    if (refused.length > names.length) names.push(`${refused.length - names.length} more`);
    if (refused.length > 0) reportError(`Left out ${names.join(", ")}: ${why}`);
  };
  const known = arrivals.filter(({ path }) => isUsable(path));
  refuse(
    arrivals.filter(({ path }) => !isUsable(path)),
    "manyrun takes models (.sim, .py), specs (.yaml, .json) and data (.csv, .xlsx).",
  );
  refuse(known.filter(isTooLarge), `the page takes files of up to ${MOST_MEGABYTES} MB.`);
  return known.filter((arrival) => !isTooLarge(arrival));
}

/** The paths that the specs name, both the one that is open and those that are arriving. */
async function pathsWanted(arrivals, folder) {
  const specs = arrivals.filter(({ path }) => isSpec(path));
  const wanted = specs.length > 0 ? [] : workspace.neededPaths;
  for (const { path, file } of specs) {
    const { text } = await readContents(path, file);
    const spec = new SpecDocument({ text: () => text }, joinPath(folder, path));
    wanted.push(spec.modelPath ?? "", ...spec.dataPaths);
  }
  return wanted.filter((path) => !path.startsWith("../"));
}

async function mayReplace(arrivals) {
  const replaced = [];
  for (const { path, file } of arrivals.filter((each) => workspace.has(each.path))) {
    await workspace.load(path);
    if ((await workspace.blob(path).text()) !== (await file.text())) replaced.push(path);
  }
  const text = `You already have ${replaced.join(", ")}, with other contents.`;
  return replaced.length === 0 || confirmLoss("Replace?", text, "Replace", undefined);
}

/**
 * Adds files, beside the open spec if `isForOpenSpec`, and gives their paths.
 * @param {Arrival[]} offered
 */
export async function addFiles(offered, isForOpenSpec) {
  if (offered.length > MOST_FILES) throw new Error(`Add at most ${MOST_FILES} files at a time.`);
  const folder = isForOpenSpec ? folderOf(workspace.spec?.path ?? "") : "";
  const usable = usableAmong(offered);
  // Loose files have no folders, so one goes where a spec looks for a file of its name.
  const wanted = await pathsWanted(usable, folder);
  const arrivals = usable.map(({ path, file }) => ({
    path: wanted.find((each) => nameOf(each) === path) ?? joinPath(folder, path),
    file,
  }));
  if (arrivals.length === 0 || !(await mayReplace(arrivals))) return [];
  for (const { path, file } of arrivals) await workspace.add(path, file);
  notify(`Added ${arrivals.length === 1 ? arrivals[0].path : counted(arrivals.length, "file")}.`);
  return arrivals.map(({ path }) => path);
}

/** Adds files, and opens the spec or the model among them. */
export async function takeFiles(offered) {
  const isWorking = /^#\/(edit|ask)/.test(location.hash) && Boolean(workspace.spec);
  const hasSpec = offered.some(({ path }) => isSpec(path));
  const paths = await addFiles(offered, isWorking && !hasSpec);
  const models = paths.filter(isModel);
  const isImported = (path) => {
    const name = stemOf(nameOf(path));
    const imports = models.flatMap((model) => workspace.text(model)?.match(/^(from|import) .*/gm));
    return imports.some((line) => line?.split(/[\s,]+/).includes(name));
  };
  const entry = paths.find(isSpec) ?? (!isWorking && models.find((path) => !isImported(path)));
  if (entry) await openFile(entry);
  else if (paths.length > 0 && !isWorking) showAgain();
}

/** A button that opens the browser's chooser, and passes on the files as Arrivals. */
export function fileChooser(label, onChoose, classes = "", properties = {}) {
  const onchange = () => {
    const arrivals = [...input.files].map((file) => ({ path: file.name, file }));
    input.value = "";
    return onChoose(arrivals);
  };
  const input = make("input.unseen", { type: "file", multiple: true, onchange, ...properties });
  return make(`label.btn${classes}`, {}, label, input);
}

/** @returns {Promise<Arrival[]>} The file that was dropped, or those within a folder. */
async function arrivalsIn(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = entry.createReader();
  const arrivals = [];
  while (arrivals.length <= MOST_FILES) {
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) break;
    for (const inner of batch) arrivals.push(...(await arrivalsIn(inner)));
  }
  return arrivals;
}

export function acceptDrops() {
  const { classList } = document.body;
  const onFiles = (type, handle) => {
    const listener = (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      return handle(event);
    };
    // Capturing, so that the editor does not paste the file into its text.
    addEventListener(type, listener, true);
  };
  onFiles("dragover", () => classList.add("dropping"));
  onFiles("dragleave", ({ relatedTarget }) => relatedTarget || classList.remove("dropping"));
  onFiles("drop", async ({ dataTransfer }) => {
    classList.remove("dropping");
    const items = [...dataTransfer.items].filter(({ kind }) => kind === "file");
    const found = items.map((item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      return entry?.isDirectory ? arrivalsIn(entry) : [{ path: file.name, file }];
    });
    await takeFiles((await Promise.all(found)).flat());
  });
}
