// The values that a sweep tries, or the ranges of a sample or a study.

import { dropDown, element, field, named, removeButton, textBox } from "../shell/controls.js";
import { isMap, listFromText, listToText, toText } from "../spec/yaml.js";
import { variablesOf } from "./description.js";
import { adder, rangeAround, specBox, tidy } from "./value_controls.js";

/** A few values for a sweep, with the present one first, since the others are compared with it. */
function valuesNear(variable) {
  const { value, choices } = variable;
  if (choices) return choices;
  if (typeof value !== "number") return value === undefined ? [] : [value];
  const { to, step } = rangeAround(variable, value);
  const stride = step * Math.max(1, Math.round(Math.abs(value) / 5 / step));
  const direction = value + 2 * stride > to ? -1 : 1;
  const values = [0, 1, 2].map((count) => tidy(value + direction * count * stride));
  return values.filter((each) => each >= (variable.low ?? -Infinity));
}

/** A range for a study: the model's own, or else from half the present value to twice it. */
function rangeNear(variable) {
  const { value, low, high } = variable;
  if (typeof value !== "number") return {};
  const { to, step } = rangeAround(variable, value);
  const half = tidy(Math.ceil(value / 2 / step) * step);
  return { from: low ?? (value > 0 ? half : value), to: high ?? to, step };
}

// In a sample, a bare list is a range's two ends.
const written = (entry, design) =>
  design === "sample" && Array.isArray(entry) ? { choices: entry } : entry;

/** A first entry for the design "sweep", "sample" or "over". */
export const firstEntry = (variable, design) =>
  written((design === "sweep" || variable.choices ? valuesNear : rangeNear)(variable), design);

/**
 * @param {import("./study_form.js").Form} form
 * @param {string[]} path Of the map in the spec.
 */
export function rangesForm({ spec, description, draw }, path, title, help) {
  const [design] = path;
  const isSweep = design === "sweep";
  const given = spec.get(...path) ?? {};
  // `over` may be only names, whose ranges the model declares.
  const entries = isMap(given)
    ? given
    : Object.fromEntries([given].flat().map((name) => [name, {}]));
  const variables = variablesOf(description, { hasWildcards: !isSweep });
  const variableNamed = (name) => variables.find((each) => each.name === name) ?? { name };
  const set = (name, entry) => {
    if (!isMap(spec.get(...path) ?? {})) spec.set(path, entries);
    spec.set([...path, name], written(entry, design));
  };
  const replace = (name, entry) => {
    set(name, entry);
    draw();
  };

  const row = ([name, value]) => {
    const isPair = design === "sample" && Array.isArray(value);
    const entry = isPair ? { from: value[0], to: value[1] } : (value ?? {});
    const isRange = isMap(entry) && Object.keys(entry).every((key) => /^(from|to|step)$/.test(key));
    const bound = (key, label, placeholder) => {
      const box = specBox(spec, [...path, name, key], placeholder);
      const store = box.oninput;
      box.value = toText(entry[key]);
      box.name = name;
      box.dataset.title = `Range of ${name}`;
      box.oninput = (event) => {
        if (!isMap(spec.get(...path, name))) set(name, entry);
        store(event);
        if (spec.get(...path, name) === undefined) set(name, {});
      };
      return field(label, box);
    };
    const onValues = (text) => set(name, listFromText(text) ?? []);
    const onMode = (mode) =>
      replace(name, (mode === "range" ? rangeNear : valuesNear)(variableNamed(name)));
    const modes = [
      ["range", "A range"],
      ["list", "A list"],
    ];
    // An empty box stands for what the model declares, except in a sweep.
    const { low, high, step } = isSweep ? { step: 1 } : variableNamed(name);
    return element(
      "div.item",
      element(
        "div.row.item-top",
        element("b.item-name", named(name)),
        dropDown(modes, isRange ? "range" : "list", onMode, { "aria-label": `Form of ${name}` }),
        removeButton(`Stop varying ${name}`, () => replace(name, undefined)),
      ),
      element(
        "div.fields",
        isRange
          ? [
              bound("from", "From", toText(low)),
              bound("to", "To", toText(high)),
              bound("step", "Step", step ? toText(step) : "Any"),
            ]
          : field(
              "Values, with commas between",
              textBox(listToText(entry.choices ?? entry), onValues, {
                name,
                "data-path": [...path, name].join("."),
                "data-title": `Values of ${name}`,
              }),
            ),
      ),
    );
  };

  const isScalar = ({ value, fields }) => !fields && typeof value !== "object";
  const unused = variables.filter((each) => !(each.name in entries) && (isSweep || isScalar(each)));
  const add = (name) => replace(name, firstEntry(variableNamed(name), design));
  return [
    element("h3", title),
    element("p.muted", help),
    Object.entries(entries).map(row),
    element(
      "div.row",
      adder(
        "Vary a parameter",
        "Parameter",
        unused.map(({ name }) => name),
        add,
        { takesParts: true },
      ),
    ),
  ];
}
