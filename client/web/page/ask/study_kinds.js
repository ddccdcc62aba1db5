// The kinds of question, and what changing from one to another does to the spec.

import { STUDY_KEYS } from "../spec/spec_document.js";
import { isEmpty } from "../spec/yaml.js";
import { metricNames } from "./description.js";
import { firstEntry } from "./ranges_form.js";

const DESIGNS = ["scenarios", "sweep", "sample"];
const DESIGN_KEYS = [...DESIGNS, "subject_to"];

/** Each needs its `key` of the spec, and may have any of its `keys`. */
export const KINDS = [
  {
    id: "estimate",
    title: "Estimate",
    asks: "What happens with these values?",
    keys: ["replications"],
  },
  {
    id: "compare",
    title: "Compare",
    asks: "How do a few options differ?",
    key: "scenarios",
    keys: ["scenarios", "subject_to", "replications"],
  },
  {
    id: "sweep",
    title: "Sweep",
    asks: "What happens over many values?",
    key: "sweep",
    keys: [...DESIGN_KEYS, "replications"],
  },
  {
    id: "sample",
    title: "Sample",
    asks: "What if inputs are uncertain?",
    key: "sample",
    keys: [...DESIGN_KEYS, "replications"],
  },
  {
    id: "precision",
    title: "Precision",
    asks: "What is it, to within 1%?",
    key: "precision",
    keys: [...DESIGN_KEYS, "precision"],
  },
  {
    id: "select",
    title: "Select",
    asks: "Which of these options is best?",
    key: "select",
    keys: [...DESIGN_KEYS, "select"],
  },
  {
    id: "optimize",
    title: "Optimise",
    asks: "What is the best design?",
    key: "optimize",
    keys: ["over", "subject_to", "optimize"],
  },
  {
    id: "sensitivity",
    title: "Sensitivity",
    asks: "Which inputs matter most?",
    key: "sensitivity",
    keys: ["over", "sensitivity"],
  },
];

export function kindOf(spec) {
  const has = (key) => spec.get(key) && !(DESIGNS.includes(key) && isEmpty(spec.get(key)));
  return KINDS.findLast(({ key }) => key && has(key)) ?? KINDS[0];
}

/** Something for a kind to start from, so that its form is not empty. `earlier` has other keys' values. */
function firstValue(key, description, leading, earlier) {
  const { minimize, maximize } = earlier.get("select") ?? earlier.get("optimize") ?? {};
  const metric = minimize ?? maximize ?? leading[0] ?? metricNames(description)[0];
  // Only the user knows whether more is better.
  const objective = { minimize, maximize };
  const scalars = description.parameters.filter(
    ({ value, choices }) => choices || typeof value === "number",
  );
  const entries = (count, design) =>
    Object.fromEntries(
      scalars.slice(0, count).map((each) => [each.name, firstEntry(each, design)]),
    );
  // Whoever was sweeping some parameters most likely wants to search the same ones.
  const swept = scalars.filter(({ name }) => earlier.get("sweep")?.[name] !== undefined);
  if (key === "over" && swept.length > 0) {
    return Object.fromEntries(swept.map((each) => [each.name, firstEntry(each, key)]));
  }
  const [first] = scalars;
  const changed = first && { [first.name]: firstEntry(first, "sweep").at(1) };
  return {
    scenarios: [{ name: "today" }, { name: "option", parameters: changed }],
    sweep: entries(1, "sweep"),
    sample: { points: 30, ranges: entries(2, "sample") },
    over: entries(2, "over"),
    precision: { metrics: metric ? [metric] : [], relative: 0.01 },
    select: objective,
    optimize: objective,
    sensitivity: { metrics: metric ? [metric] : [] },
  }[key];
}

// For each spec: the keys that were set aside, and what each kind had when it was left.
const histories = new Map();

/**
 * Gives the spec the keys of another kind. Going back to a kind brings back what it had.
 * @param {string[]} leading The model's leading metrics, if they are known.
 * @returns {string[]} The keys that this set aside.
 */
export function changeKind(spec, from, to, description, leading) {
  if (!histories.has(spec.path)) histories.set(spec.path, { values: new Map(), keys: new Map() });
  const history = histories.get(spec.path);
  const has = (key) => spec.get(key) !== undefined;
  const present = STUDY_KEYS.filter(has);
  history.keys.set(from.id, present);
  for (const key of present) history.values.set(key, spec.get(key));

  // Designs multiply, which is seldom what someone wants who goes from one to another.
  const isOtherDesign = (key) => DESIGNS.includes(to.key ?? "") && DESIGNS.includes(key);
  const carried = present.filter(
    (key) => key === to.key || (to.keys.includes(key) && !isOtherDesign(key)),
  );
  const wanted = new Set(history.keys.get(to.id) ?? carried);
  if (to.key) wanted.add(to.key);
  if (to.keys.includes("over")) wanted.add("over");
  if (to.id === "select" && !DESIGNS.some((key) => wanted.has(key))) wanted.add("sweep");

  for (const key of STUDY_KEYS.filter((each) => wanted.has(each) !== has(each))) {
    const value = () =>
      history.values.get(key) ?? firstValue(key, description, leading, history.values);
    spec.set([key], wanted.has(key) ? value() : undefined);
  }
  return present.filter((key) => !wanted.has(key));
}
