// A control for each of the model's parameters, which sets it under the spec's `parameters`.

import { action, element, link, make, named, newId, redraw } from "../shell/controls.js";
import { isMap, toText } from "../spec/yaml.js";
import { workspace } from "../work/workspace.js";
import { isAbridged } from "./description.js";
import { tableControl } from "./table_control.js";
import { rangeAround, tidy, valueControl } from "./value_controls.js";

/** Says if the question gives the parameter other values, so that this one may go unused. */
function variedNote(spec, name) {
  const isIn = (...path) => Object.keys(spec.get(...path) ?? {}).includes(name);
  const scenarios = spec.list("scenarios");
  const setters = scenarios.filter((each) => isMap(each?.parameters) && name in each.parameters);
  if (isIn("sweep") || isIn("sample", "ranges") || isIn("over")) return "The question varies this";
  if (setters.length === 0) return "";
  return setters.length === scenarios.length
    ? "Each scenario sets this"
    : "Some scenarios set this";
}

function slider(parameter, value, onSlide) {
  const { from, to, step } = rangeAround(parameter, value);
  const node = make("input.slider", { type: "range", "aria-label": `${parameter.name} slider` });
  Object.assign(node, { min: from, max: to, step, value });
  node.oninput = () => onSlide(tidy(node.valueAsNumber));
  return node;
}

/** Stretches a slider to a number that was typed, where the model sets no limit. */
function moveSlider(node, parameter, number) {
  if (!Number.isFinite(number)) return;
  const { from, to } = rangeAround({ ...parameter, step: Number(node.step) }, number);
  if (number < Number(node.min)) node.min = from;
  if (number > Number(node.max)) node.max = to;
  node.value = number;
}

function scalarControl(spec, parameter, id) {
  const path = ["parameters", parameter.name];
  const { value } = parameter;
  const given = spec.get(...path);
  const hasSlider = typeof value === "number" && !parameter.choices && !/date/.test(parameter.type);
  const onType = (typed) => {
    spec.set(path, typed);
    if (range) moveSlider(range, parameter, Number(typed ?? value));
  };
  const box = valueControl(parameter, given ?? (isAbridged(value) ? undefined : value), onType, {
    id,
    "data-path": path.join("."),
    placeholder: isAbridged(value) ? value : "As in the model",
  });
  const range =
    hasSlider &&
    slider(parameter, value, (number) => {
      box.value = number;
      spec.set(path, number);
    });
  return element(range ? "div.row.with-slider" : "div.row", range, box);
}

function parameterRow(spec, parameter, redescribe, signal) {
  const path = ["parameters", parameter.name];
  const id = newId();
  const control = (parameter.fields ? tableControl : scalarControl)(spec, parameter, id);
  const note = element("small.muted.parameter-note");
  const reset = () => {
    spec.set(path, undefined);
    document.getElementById(id)?.focus();
    return redescribe();
  };
  const resetButton = action("Reset", reset, ".quiet.small", {
    "aria-label": `Reset ${parameter.name}`,
    title: "Use the model's own value",
  });
  const update = () => {
    note.textContent = variedNote(spec, parameter.name);
    resetButton.hidden = spec.get(...path) === undefined || Boolean(parameter.fields);
    // A default may be calculated from other parameters.
    const isDefault = spec.get(...path) === undefined && !control.contains(document.activeElement);
    if (isDefault && typeof parameter.value === "number" && !parameter.choices) {
      for (const each of control.querySelectorAll("input")) each.value = toText(parameter.value);
    }
  };
  update();
  workspace.onChange(update, signal);
  const help = parameter.help && make("small.muted", { id: newId() }, parameter.help);
  for (const each of help ? control.querySelectorAll("input, select") : []) {
    each.setAttribute("aria-describedby", help.id);
  }
  const label = make("label", { htmlFor: id, title: parameter.type }, named(parameter.name));
  const node = element(
    "div.parameter",
    element("div.row", label, note, resetButton),
    control,
    help,
  );
  return { node, parameter, update };
}

export class ParametersForm {
  node = element("div.parameters");
  #rows = [];
  #shape = "";
  #drawn = new AbortController();

  /** `redescribe` has the model described again, and this form drawn afresh. */
  constructor(spec, redescribe, signal) {
    this.spec = spec;
    this.redescribe = redescribe;
    signal.addEventListener("abort", () => this.#drawn.abort());
  }

  /** Keeps the controls if it can, since one may be in the middle of a drag. */
  show({ parameters }, isAfresh) {
    const shape = JSON.stringify(parameters.map((each) => ({ ...each, value: undefined })));
    if (shape === this.#shape && !isAfresh) {
      for (const [index, { value }] of parameters.entries()) {
        this.#rows[index].parameter.value = value;
        this.#rows[index].update();
      }
      return;
    }
    this.#shape = shape;
    this.#drawn.abort();
    this.#drawn = new AbortController();
    // The spec may also set parts, and names that the model no longer has.
    const others = Object.keys(this.spec.get("parameters") ?? {})
      .filter((name) => !parameters.some((each) => each.name === name))
      .map((name) => ({ name }));
    this.#rows = [...parameters, ...others].map((parameter) =>
      parameterRow(this.spec, { ...parameter }, this.redescribe, this.#drawn.signal),
    );
    const none = element(
      "p.muted",
      "The model has no parameters yet. To get a slider here, ",
      link("#/edit", "edit it"),
      " to have a line such as ",
      element("code", "clerks = param(2)"),
      ".",
    );
    redraw(this.node, this.#rows.length > 0 ? this.#rows.map(({ node }) => node) : none);
  }
}
