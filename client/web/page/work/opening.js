// The ways to open a model: from the workspace, an example, afresh, or a stored experiment.

import { modelFiles } from "../../../report/page/sections/reproduce.js";
import { encodePath, request } from "../api/calls.js";
import { session } from "../api/session.js";
import { go } from "../shell/router.js";
import { SpecDocument } from "../spec/spec_document.js";
import { dump, isEmpty, isMap, parse } from "../spec/yaml.js";
import { fileNameFrom, freeName, isSpec, nameOf, stemOf } from "./paths.js";
import { workspace } from "./workspace.js";

async function openAt(path, screen) {
  await workspace.openSpec(path);
  go(screen);
}

/** Opens a spec. For a model, it opens the spec of the same name, which it makes if need be. */
export async function openFile(path) {
  if (isSpec(path)) return openAt(path, "#/ask");
  await Promise.all(
    workspace.paths
      .filter((other) => isSpec(other) && other.startsWith(stemOf(path)))
      .map((other) => workspace.load(other)),
  );
  const isAnothers = (stem) =>
    workspace.has(`${stem}.yaml`) && new SpecDocument(workspace, `${stem}.yaml`).modelPath !== path;
  const specPath = `${freeName(stemOf(path), isAnothers)}.yaml`;
  if (!workspace.has(specPath)) workspace.write(specPath, dump({ model: nameOf(path) }, 1));
  await openAt(specPath, "#/edit");
}

/**
 * Puts files in a folder of their own, so that they replace nothing. A folder that already has
 * exactly these is used again.
 * @param {Map<string, string>} texts By path.
 */
async function openCopy(name, texts, entry, screen) {
  const differs = (folder) =>
    workspace.paths.some((path) => path.startsWith(`${folder}/`)) &&
    [...texts].some(([path, text]) => workspace.text(`${folder}/${path}`) !== text);
  const folder = freeName(fileNameFrom(name), differs);
  for (const [path, text] of texts) workspace.write(`${folder}/${path}`, text);
  await openAt(`${folder}/${entry}`, screen);
}

export async function openExample({ name, entry, files }) {
  const read = async (path) => [path, await (await request(`examples/${encodePath(path)}`)).text()];
  await openCopy(name, new Map(await Promise.all(files.map(read))), entry, "#/ask");
}

export function openNewModel() {
  const { model, spec } = session.about.starter;
  // The starter's own question names its parameters, and would fail once the model is rewritten.
  const plain = dump({ name: "My model", model: "model.sim", until: parse(spec).until }, 1);
  const texts = new Map().set("model.sim", model).set("model.yaml", plain);
  return openCopy("model", texts, "model.yaml", "#/edit");
}

/** How a spec file names a table that came from a sheet. */
function sheetReference(csv, { columns = [], lacks_header: lacksHeader, decimal, rows, dates }) {
  const headings = columns.map(({ field, heading }) => [field, heading]);
  return {
    csv,
    columns: headings.length > 0 ? Object.fromEntries(headings) : undefined,
    header: lacksHeader ? false : undefined,
    decimal: decimal || undefined,
    rows: rows?.length === 1 ? rows[0] : rows?.length > 0 ? rows : undefined,
    dates: dates || undefined,
  };
}

/** Turns the spec of a stored experiment back into files, and opens them. */
export function openStored(spec) {
  const { name, model, model_name: _name, modules: _modules, tables = [], ...fields } = spec;
  const { stem, files } = modelFiles({ ...spec, model_name: nameOf(spec.model_name ?? "") });
  const texts = new Map(model ? files.map((file) => [file.name, file.text]) : []);
  const references = tables.map(({ sheet }) => {
    if (!sheet) return undefined;
    const wanted = fileNameFrom(stemOf(nameOf(sheet.file_name ?? "table")));
    const file = `${freeName(wanted, (each) => texts.has(`${each}.csv`))}.csv`;
    texts.set(file, sheet.text ?? "");
    return sheetReference(file, sheet);
  });
  const withFiles = (value) => {
    if (Array.isArray(value)) return value.map(withFiles);
    if (!isMap(value)) return value;
    const entries = Object.entries(value).map(([key, item]) => [key, withFiles(item)]);
    const isTable = entries.length === 1 && typeof value.table === "number";
    return (isTable && references[value.table]) || Object.fromEntries(entries);
  };
  const tree = {
    name,
    model: model ? files[0].name : undefined,
    ...withFiles(Object.fromEntries(Object.entries(fields).filter(([, value]) => !isEmpty(value)))),
    // It tells of the flags of the command that submitted it.
    overridden: undefined,
    // The others keep their places, since parameters refer to them by index.
    tables: tables.every(({ sheet }) => sheet) ? undefined : tables.map((t) => (t.sheet ? {} : t)),
  };
  texts.set(`${stem}.yaml`, dump(tree, 2));
  return openCopy(name || stem, texts, `${stem}.yaml`, "#/ask");
}
