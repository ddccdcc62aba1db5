// The dialogs that extend or delete stored experiments.

import { call } from "../api/calls.js";
import { metricNames } from "../ask/description.js";
import { counted, dropDown, element, field, grouped, redraw, textBox } from "../shell/controls.js";
import { confirmLoss, showDialog } from "../shell/dialogs.js";

export function confirmDelete(infos) {
  const what = infos.length === 1 ? `“${infos[0].name}”` : counted(infos.length, "experiment");
  const remove = () => call("Delete", { ids: infos.map(({ id }) => id) });
  return confirmLoss(
    `Delete ${what}?`,
    "The results are removed for everyone, for good.",
    "Delete",
    remove,
  );
}

const MOST_COUNT = 2 ** 31 - 1;

function countIn(box) {
  const text = box.value.trim();
  const count = /^(\d+|\d{1,3}([, ]\d{3})+)$/.test(text) ? Number(text.replace(/\D/g, "")) : 0;
  if (count < 1 || count > MOST_COUNT) throw new Error("Give a whole number, such as 5000.");
  return count;
}

/** Each goal has the fields for it, and gives its part of an ExtendRequest. */
function countGoal(key, label, present) {
  const box = textBox(String(Math.min(4 * present, MOST_COUNT)), () => {}, {
    inputMode: "numeric",
  });
  return {
    label,
    fields: [field(label, box, `It is ${grouped(present)} now.`)],
    request: () => ({ [key]: countIn(box) }),
  };
}

function precisionGoal({ metrics }, { precision }) {
  const names = metricNames({ metrics: metrics.map(({ name }) => name), pooled: [] });
  const metric = dropDown(names, precision?.metrics[0] ?? metrics[0]?.name ?? "", () => {});
  const box = textBox("", () => {}, { placeholder: "1%" });
  const request = () => {
    const [, number, percent] =
      /^\s*(\d*\.?\d+(?:e-?\d+)?)\s*(%?)\s*$/.exec(box.value || "1%") ?? [];
    if (!number) throw new Error("Give a precision such as 1% or 0.5.");
    const target = percent ? { relative: Number(`${number}`) / 100 } : { absolute: Number(number) };
    const kept = precision?.metrics.includes(metric.value) ? precision.metrics : [metric.value];
    return { precision: { metrics: kept, ...target } };
  };
  return {
    label: "A precision",
    fields: [field("Metric", metric), field("To within ±", box, "Such as 1%, or 0.5 in its unit.")],
    request,
  };
}

function goalsOf(report) {
  const { spec } = report.provenance;
  const cap = (rule) =>
    countGoal("max_replications", "Most replications", rule.max_replications ?? 100_000);
  const study = spec.optimize ?? spec.sensitivity;
  if (study) {
    const box = textBox("", () => {}, { inputMode: "numeric" });
    const open = {
      label: "Budget",
      fields: [field("Budget", box, "More than it had.")],
      request: () => ({ budget: countIn(box) }),
    };
    const present = study.budget ?? report.search?.spent;
    return [present ? countGoal("budget", "Budget", present) : open];
  }
  if (spec.select) return [cap(spec.select)];
  const most = report.scenarios.reduce((count, each) => Math.max(count, each.replications), 1);
  const goals = [
    countGoal("replications", "Replications of each scenario", most),
    precisionGoal(report, spec),
  ];
  return spec.precision ? [...goals.reverse(), cap(spec.precision)] : goals;
}

/** Gives whether the experiment is running again. */
export function askToExtend(id, report) {
  const goals = goalsOf(report);
  if (report.state !== "DONE") {
    goals.unshift({ label: "The same as before", fields: [], request: () => ({}) });
  }
  let [goal] = goals;
  const fields = element("div.stack", goal.fields);
  const choose = (label) => {
    goal = goals.find((each) => each.label === label) ?? goal;
    redraw(fields, goal.fields);
  };
  const menu = dropDown(
    goals.map(({ label }) => label),
    goal.label,
    choose,
  );
  const content = [
    element("p.muted", "What has been run is kept, and only the rest is added."),
    goals.length > 1 && field("Goal", menu),
    fields,
  ];
  const act = () => call("Extend", { id, ...goal.request() });
  return showDialog("Extend the experiment", content, [{ label: "Extend", act }]);
}
