// What a study aims at: a precision, an objective with its constraints, or metrics to explain.

import {
  action,
  dropDown,
  element,
  field,
  make,
  named,
  newId,
  removeButton,
  textBox,
} from "../shell/controls.js";
import { fromText, toText } from "../spec/yaml.js";
import { metricNames, variablesOf } from "./description.js";
import { adder, specBox, tidy } from "./value_controls.js";

/** @typedef {import("./study_form.js").Form} Form */

/** @param {Form} form @param {string[]} path Of the list in the spec. */
export function metricList({ spec, description, draw }, path, title, addLabel = "Add a metric") {
  const chosen = spec.list(...path).map(String);
  const set = (names) => {
    spec.set(path, names);
    draw();
  };
  const all = metricNames(description, { hasPooled: path[0] !== "sensitivity" });
  const tag = (name) =>
    element(
      "span.tag",
      named(name),
      removeButton(`Remove ${name}`, () => set(chosen.filter((other) => other !== name))),
    );
  return [
    element("h3", title),
    element(
      "div.row",
      chosen.map(tag),
      adder(
        addLabel,
        "Metric",
        all.filter((name) => !chosen.includes(name)),
        (name) => set([...chosen, name]),
      ),
    ),
  ];
}

const budgetField = (spec, key) =>
  field("Budget", specBox(spec, [key, "budget"], "Automatic"), "Replications to spend in all.");

const capField = (spec, key) =>
  field(
    "Most replications",
    specBox(spec, [key, "max_replications"], "100000"),
    "For each scenario.",
  );

/** @param {Form} form */
export function precisionForm(form) {
  const { spec } = form;
  const [relative, absolute] = ["relative", "absolute"].map((key) => spec.get("precision", key));
  const share = Number(relative);
  const shown = Number.isFinite(share) ? `${tidy(100 * share)}%` : toText(relative ?? absolute);
  const onInput = (text) => {
    const isShare = text.includes("%");
    box.dataset.path = isShare ? "precision.relative" : "precision.absolute";
    spec.set(["precision", isShare ? "relative" : "absolute"], fromText(text));
    spec.set(["precision", isShare ? "absolute" : "relative"], undefined);
  };
  const box = textBox(shown, onInput);
  return [
    metricList(form, ["precision", "metrics"], "Run until these are known"),
    element(
      "div.fields",
      field("To within ±", box, "Such as 1%, or 0.5 in the metric's unit."),
      capField(spec, "precision"),
    ),
  ];
}

/** @param {Form} form */
export const sensitivityForm = (form) => [
  metricList(form, ["sensitivity", "metrics"], "Explain these metrics"),
  element("div.fields", budgetField(form.spec, "sensitivity")),
];

/** @param {Form} form */
export function objectiveForm({ spec, description }, key) {
  const directions = [
    ["minimize", "The least"],
    ["maximize", "The most"],
  ];
  const [given = ""] = directions.find(([each]) => spec.get(key, each) !== undefined) ?? [];
  const store = () => {
    metric.dataset.path = `${key}.${direction.value}`;
    for (const [each] of directions) {
      spec.set([key, each], (each === direction.value && metric.value) || undefined);
    }
  };
  const direction = dropDown(directions, given, store, { "data-path": key });
  const names = metricNames(description, { hasPooled: false });
  const objective = String(
    spec.get(key, given) ?? spec.list("leading_metrics")[0] ?? names[0] ?? "",
  );
  const metric = dropDown(names, objective, store, { "data-path": `${key}.${given}` });
  const tolerance = () =>
    field("Tolerance", specBox(spec, [key, "tolerance"]), "The smallest difference that matters.");
  return [
    element("h3", "Goal"),
    element(
      "div.fields",
      field("Look for", direction),
      field("Of the metric", metric),
      key === "select" ? [tolerance(), capField(spec, key)] : budgetField(spec, key),
    ),
  ];
}

/** A metric's name needs quotes if it has spaces or signs outside its brackets. */
const asTerm = (name) =>
  /^[\p{L}\p{N}_.]*$/u.test(name.replace(/\[.*?\]/g, "")) ? name : `"${name}"`;

/** @param {Form} form */
export function constraintsForm({ spec, description, draw }, takesMetrics) {
  const constraints = spec.list("subject_to").map(String);
  const store = () => spec.set(["subject_to"], constraints.length > 0 ? constraints : undefined);
  const change = (edit) => () => {
    edit();
    store();
    draw();
  };
  const terms = [
    ...(takesMetrics ? metricNames(description).map(asTerm) : []),
    ...variablesOf(description).map(({ name, value }) =>
      Array.isArray(value) ? `sum(${name})` : name,
    ),
  ];
  const list = make(
    "datalist",
    { id: newId() },
    terms.map((value) => make("option", { value })),
  );
  const signs = [
    ["<=", "at most"],
    [">=", "at least"],
    ["<", "under"],
    [">", "over"],
    ["==", "equal to"],
  ];
  const row = (text, index) => {
    const [, ...parts] = /^(.*)\s*(<=|>=|==|<(?!=)|>(?!=))(.*)$/.exec(text) ?? ["", text, "<=", ""];
    const setPart = (place) => (part) => {
      parts[place] = part;
      constraints[index] = parts.map((each) => each.trim()).join(" ");
      store();
    };
    const label = (what) => ({ "aria-label": `Constraint ${index + 1}, ${what}` });
    return element(
      "div.row.constraint",
      textBox(parts[0].trim(), setPart(0), {
        ...label("quantity"),
        list: list.id,
        "data-path": `subject_to[${index}]`,
        "data-title": `Constraint ${index + 1}`,
        placeholder: "A metric or a sum",
      }),
      dropDown(signs, parts[1], setPart(1), label("comparison")),
      textBox(parts[2].trim(), setPart(2), { ...label("limit"), placeholder: "Limit" }),
      removeButton(
        `Remove constraint ${index + 1}`,
        change(() => constraints.splice(index, 1)),
      ),
    );
  };
  return [
    element("h3", "Constraints"),
    list,
    constraints.map(row),
    element(
      "div.row",
      action(
        "Add a constraint",
        change(() => constraints.push("<=")),
        ".quiet.add",
      ),
    ),
  ];
}
