// What the form needs to know of the model: its parameters, their values and its metrics.

import { isMap } from "../spec/yaml.js";
import { check } from "../work/checking.js";
import { workspace } from "../work/workspace.js";

/**
 * @typedef {object} Description
 * @property {any[]} parameters Each is a Validation.Parameter, with its present `value`.
 * @property {string[]} metrics
 * @property {string[]} pooled The pooled figures.
 */

/** Reads declarations from the text, for what a model that cannot start does not tell. */
function declarationsIn(text = "") {
  const lines = text.matchAll(/^(\w+)\s*(?::[^=\n]+)?=\s*(param|table)\((.*)$/gm);
  return [...lines].map(([, name, kind, rest]) => ({
    name,
    help: /\)\s+#\s*(.*)/.exec(rest)?.[1],
    choices: /^(True|False)\b/.test(rest) ? [false, true] : undefined,
    fields: kind === "table" ? [] : undefined,
  }));
}

const ifFinite = (number) => (Number.isFinite(number) ? number : undefined);

export const isAbridged = (value) => /^(list|mapping) of \d+$/.test(String(value));

/**
 * Describes the model apart from the study, which may be half filled in.
 * @param {Description | undefined} last It stands in while the model or a value is wrong.
 * @returns {Promise<Description>}
 */
export async function describe(spec, last, signal) {
  // A limit on events lets a model that has no end yet be described.
  let { validation } = await check(spec, signal, spec.baseText({ max_events: 1 }));
  validation ??= (await check(spec, signal)).validation;
  const declared = declarationsIn(workspace.text(spec.modelPath));
  if (!validation) return last ?? { parameters: declared, metrics: [], pooled: [] };
  const { scenarios, metric_lists: lists = [] } = validation.header;
  const merged = (parameter) => {
    const { help, choices } = declared.find(({ name }) => name === parameter.name) ?? {};
    return {
      ...parameter,
      low: ifFinite(parameter.low),
      high: ifFinite(parameter.high),
      help: parameter.help || help,
      choices: parameter.choices?.length > 0 ? parameter.choices : choices,
      fields: parameter.fields?.length > 0 ? parameter.fields : undefined,
      value: scenarios[0].parameters?.[parameter.name],
    };
  };
  return {
    parameters: (validation.parameters ?? []).map(merged),
    metrics: lists[0]?.names ?? [],
    pooled: lists[0]?.pooled_names ?? [],
  };
}

const MOST_PARTS = 40;

/**
 * The parameters and their parts, such as roster[1], each with the limits and value that it has.
 * @param {Description} description
 */
export function variablesOf({ parameters }, { hasWildcards = false } = {}) {
  return parameters.flatMap((parameter) => {
    const { name, value, type = "", low, high, step } = parameter;
    const part = (suffix, item) => ({ name: name + suffix, value: item, low, high, step });
    if (parameter.fields || !(Array.isArray(value) || isMap(value))) return [parameter];
    const isRecord = type.startsWith("a mapping with");
    const parts = Object.entries(value).map(([key, item]) =>
      part(isRecord ? `.${key}` : `[${key}]`, item),
    );
    const wildcard = hasWildcards && !isRecord ? [part("[*]", parts[0]?.value)] : [];
    return [parameter, ...wildcard, ...parts.slice(0, MOST_PARTS)];
  });
}

/** The metrics for a menu, with those that the model names itself, which have no dot, first. */
export function metricNames({ metrics, pooled }, { hasPooled = true } = {}) {
  const rank = (name) => (!name.includes(".") ? 0 : /\.(mean|utilization)$/.test(name) ? 1 : 2);
  return [...metrics.toSorted((a, b) => rank(a) - rank(b)), ...(hasPooled ? pooled : [])];
}
