// Has the server read and check the open spec, and gives each error its place in a file.

import { call, isAborted, request } from "../api/calls.js";
import { lineOfPath } from "../spec/yaml_edit.js";
import { folderOf, joinPath, nameOf } from "./paths.js";
import { workspace } from "./workspace.js";

/**
 * @typedef {object} Problem
 * @property {string} message
 * @property {string} [hint]
 * @property {string} [path]
 * @property {number} [line] From 1.
 * @property {number} [column] From 1, in code points.
 * @property {number} [length]
 */

/**
 * The ExperimentSpec, with the files that it names inside it.
 * @param {import("../spec/spec_document.js").SpecDocument} spec
 * @param {AbortSignal} [signal]
 * @param {string} [text] Read in place of the spec's own.
 */
export async function readSpec(spec, signal, text) {
  const body = new FormData();
  body.append("entry", spec.path);
  if (text !== undefined) body.append("file", new Blob([text]), spec.path);
  // If the page cannot parse the spec, it cannot tell which files it needs.
  for (const path of spec.tree ? workspace.neededPaths : workspace.draftPaths) {
    const isReplaced = text !== undefined && path === spec.path;
    if (workspace.isDraft(path) && !isReplaced) body.append("file", workspace.blob(path), path);
  }
  return (await (await request("spec", { method: "POST", body, signal })).json()).spec;
}

/** The path of the model, or of the module that a diagnostic or an event names. */
export const sourcePath = (spec, file) =>
  file && spec.modelPath ? joinPath(folderOf(spec.modelPath), nameOf(file)) : spec.modelPath;

/** @returns {Problem} */
function problemOfError(spec, { message, file = "", diagnostics = [] }) {
  const [{ span = undefined, message: cause = "", hint = "" } = {}] = diagnostics;
  const path = span?.file ? sourcePath(spec, span.file) : joinPath("", file);
  if (span?.line && workspace.has(path)) return { ...span, path, message: cause, hint };
  // A fault in a CSV file names the file and its row.
  for (const data of spec.tree ? spec.dataPaths : []) {
    const row = /^row (\d+)/.exec(message.split(` ${data}: `)[1] ?? "")?.[1];
    if (row && /\.csv$/i.test(data)) return { path: data, line: Number(row), message };
  }
  // The service knows no files, and starts its message with the path of a field instead.
  const line = lineOfPath(spec.text, message);
  return line ? { path: spec.path, line, message } : { message, hint };
}

/**
 * @param {string} [text] Checked in place of the spec's own.
 * @returns {Promise<{problems: Problem[], validation?: any, read?: any}>}
 */
export async function check(spec, signal, text) {
  try {
    const read = await readSpec(spec, signal, text);
    const { validation, rejection } = await call("Validate", { spec: read }, signal);
    const problems = (rejection?.diagnostics ?? []).map(({ span, message, hint }) => ({
      ...span,
      path: span && sourcePath(spec, span.file),
      message,
      hint,
    }));
    return { problems, validation, read };
  } catch (/** @type {any} */ error) {
    if (isAborted(error)) throw error;
    return { problems: [problemOfError(spec, error)] };
  }
}
