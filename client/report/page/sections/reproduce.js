// The model, spec, seed and version that give this result again.

import { button, element, named, section } from "../elements.js";

/** @import { Message, ResultData } from "../data.js" */

const MOST_LINES = 2000;
const LONGEST_LINE = 400;

/**
 * The spec as a YAML file that names `modelFile`.
 * @param {Message} spec @param {string} modelFile
 */
function specText({ model, model_name, modules, external, tables = [], ...fields }, modelFile) {
  const isPlain = (text) =>
    /^[\w][\w. -]*\w$/.test(text) && !/^(null|true|false|0\d+|\d+[.e_][\de_-]*)$/i.test(text);
  const quoted = (text) => JSON.stringify(text).replaceAll("\x7f", "\\x7f");
  const tableText = ({ origin, values, columns }) =>
    origin ??
    flow(
      columns
        ? d3.range(0, values.length, columns).map((i) => values.slice(i, i + columns))
        : values,
    );
  // Rows from a DataFrame have no file to name, so the spec keeps them.
  const isInline = (/** @type {Message} */ { origin, sheet, headings, frame }) =>
    !origin && Boolean(sheet || headings?.length || frame?.length);
  const flow = (value) => {
    if (Array.isArray(value)) return `[${value.map(flow).join(", ")}]`;
    if (typeof value === "string") return isPlain(value) ? value : quoted(value);
    if (typeof value !== "object") return String(value);
    const table = Object.keys(value).length === 1 && tables[value.table];
    if (table && !isInline(table)) return tableText(table);
    const keys = value.$order ?? Object.keys(value);
    return `{${keys.map((key) => entry([key, value[key]])).join(", ")}}`;
  };
  const entry = ([key, value]) => `${flow(key)}: ${flow(value)}`;
  const field = ([key, value]) => {
    if (typeof value !== "object") return [entry([key, value])];
    const lines = Array.isArray(value)
      ? value.map((item) => `- ${flow(item)}`)
      : Object.entries(value).map(entry);
    return lines.length === 0 ? [] : [`${key}:`, ...lines.map((line) => `  ${line}`)];
  };
  const whole = {
    ...(fields.name && { name: fields.name }),
    ...(model && { model: modelFile }),
    ...fields,
    ...(tables.some(isInline) && { tables: tables.map((table) => (isInline(table) ? table : {})) }),
  };
  return `${Object.entries({ ...whole, seed: fields.seed ?? 1 })
    .flatMap(field)
    .join("\n")}\n`;
}

/** @param {string} fileName @param {string} text */
function save(fileName, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(element("a"), { href, download: fileName }).click();
  // The browser may still be asking where to put it.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Shows a file, or the start of a long one, and offers the whole of it.
 * @param {string} fileName @param {string} text @param {number | false} [markedLine]
 */
function listing(fileName, text, markedLine) {
  const link = button("button.screen-only", "Save", () => save(fileName, text));
  link.setAttribute("aria-label", `Save ${fileName}`);
  const lines = text.trimEnd().split("\n");
  const shown = lines.slice(0, MOST_LINES).map((line) => {
    if (line.length > LONGEST_LINE) line = `${line.slice(0, LONGEST_LINE)}…`;
    return `${line}\n`;
  });
  const mark = markedLine && markedLine <= shown.length ? markedLine : 0;
  const body = mark
    ? [shown.slice(0, mark - 1).join(""), element("mark", shown[mark - 1].slice(0, -1)), "\n"]
    : [];
  return [
    element("h3", named(fileName), " ", link),
    element("pre", body, shown.slice(mark).join(""), lines.length > MOST_LINES && "…"),
  ];
}

/**
 * The model and then its modules, under the names by which `manyrun run` finds them.
 * @param {Message} spec
 */
export function modelFiles({ model, model_name: modelName = "", modules = [] }) {
  const ending = (fileName = "") => (/\.py$/i.test(fileName) ? ".py" : ".sim");
  let stem = modelName.replace(/\.(sim|py)$/i, "").replace(/[^\p{L}\p{N}_-]+/gu, "_") || "model";
  while (modules.some(({ name }) => name === stem)) stem += "_";
  const files = [
    { name: stem + ending(modelName), text: model },
    ...modules.map(({ name, file_name, text = "" }) => ({ name: name + ending(file_name), text })),
  ];
  return { stem, files };
}

/**
 * A function's code never reaches the server, so the report cannot hold it.
 * @param {Message} spec @param {string} stem
 */
function functionAdvice({ model_name: name = "" }, stem) {
  const identifier = name.split(":").at(-1);
  return [
    "The model is the Python function ",
    element("code", name),
    ", which is not in this report. With the same code and libraries, save what is below and call ",
    element("code", `manyrun.run("${stem}.yaml", model=${identifier})`),
    ". An argument that is a Python object has only its label here, so give it again in that call.",
  ];
}

/** @param {ResultData} data */
export function reproduceSection({ provenance, failure }) {
  const { spec } = provenance;
  if (!spec) return false;
  const { stem, files } = modelFiles(spec);
  const fault = failure?.diagnostic.span;
  const facts = [
    ["Version", `manyrun ${provenance.version}`],
    ["Fingerprint", !spec.external && provenance.fingerprint],
    ["Seed", spec.seed ?? "1"],
    ["Plugin's hash", provenance.plugin_hash],
  ].filter(([, value]) => value);
  return section(
    "reproduce",
    "To get this result again",
    spec.external
      ? functionAdvice(spec, stem)
      : [
          "Save what is below in one folder",
          spec.tables?.some(({ origin }) => origin) && ", with the data files that it names",
          ", and run ",
          element("code", `manyrun run ${stem}.yaml${spec.native ? " --plugin FILE" : ""}`),
          ". Any version with the same fingerprint gives each replication the same outcome.",
        ],
    element(
      "dl",
      facts.map(([name, value]) => [element("dt", name), element("dd", value)]),
    ),
    listing(`${stem}.yaml`, specText(spec, files[0].name)),
    spec.model &&
      files.map(({ name, text }, index) =>
        listing(name, text, index === (fault?.module ?? 0) && fault?.line),
      ),
  );
}
