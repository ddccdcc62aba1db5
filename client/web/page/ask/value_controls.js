// Controls for one value of a parameter, or of the spec.

import { action, dropDown, field, textBox } from "../shell/controls.js";
import { showDialog } from "../shell/dialogs.js";
import { fromText, listFromText, listToText, toText } from "../spec/yaml.js";

export const tidy = (number) => Number(number.toPrecision(12));

/** Where a slider or a new range starts and ends: the model's limits, or else around the value. */
export function rangeAround({ low, high, step }, value) {
  const size = Math.abs(value) || 5;
  // A whole number is taken for a count, unless its limits leave no room for that.
  const isCount = Number.isInteger(value) && !(high - low <= 2);
  step ??= isCount ? 1 : 10 ** Math.floor(Math.log10((high - low || size) / 10));
  const reach = Math.max(Math.ceil(size / step), 4) * step;
  const looksLikeShare = value > 0 && value < 1;
  return {
    from: low ?? (value < 0 ? tidy(step * Math.floor(value / step) - reach) : 0),
    to: high ?? (looksLikeShare ? 1 : tidy(step * Math.ceil(value / step) + reach)),
    step,
  };
}

function choiceMenu({ choices, type = "" }, value, onSet, properties) {
  const isTruth = typeof choices[0] === "boolean";
  const all = type.endsWith(", or None") ? [...new Set([...choices, "None"])] : choices;
  const label = (choice) => (typeof choice === "boolean" ? (choice ? "Yes" : "No") : undefined);
  const text = toText(value);
  const chosen = isTruth ? ({ 0: "false", 1: "true" }[text] ?? text.toLowerCase()) : text;
  const options = all.map((choice) => [toText(choice), label(choice) ?? toText(choice)]);
  return dropDown(options, chosen, (choice) => onSet(fromText(choice)), properties);
}

/** A menu or a box, as suits the variable. `onSet` gets undefined if the box is emptied. */
export function valueControl(variable, value, onSet, properties = {}) {
  if (variable.choices) return choiceMenu(variable, value ?? variable.value, onSet, properties);
  const type = variable.type ?? "";
  const [show, read] = type.startsWith("text")
    ? [(each) => String(each ?? ""), (text) => text || undefined]
    : type.startsWith("a list")
      ? [listToText, listFromText]
      : [toText, fromText];
  return textBox(show(value), (text) => onSet(read(text)), properties);
}

/** A box for the spec's entry at `path`. */
export const specBox = (spec, path, placeholder = "") =>
  textBox(toText(spec.get(...path)), (text) => spec.set(path, fromText(text)), {
    placeholder,
    "data-path": path.join("."),
  });

const OTHER_PART = "\n";

/** A button that asks which of `names` to add. `noun` says what they are. */
export function adder(label, noun, names, onAdd, { takesParts = false } = {}) {
  const options = [...names, ...(takesParts ? [[OTHER_PART, "A part of a parameter…"]] : [])];
  const ask = async () => {
    const box = textBox("", () => {});
    const part = field("Part", box, "Such as roster[1], pay.doctor or tools[Litho].count.");
    const showPart = (name) => {
      part.hidden = name !== OTHER_PART;
    };
    const menu = dropDown(options, names[0] ?? OTHER_PART, showPart);
    showPart(menu.value);
    const chosen = () => (part.hidden ? menu.value : box.value.trim());
    const act = () => {
      if (!chosen()) throw new Error("Give the part's name.");
    };
    if (await showDialog(label, [field(noun, menu), part], [{ label: "Add", act }]))
      onAdd(chosen());
  };
  return options.length > 0 && action(label, ask, ".quiet.add");
}
