// The tables of every scenario and of every metric.

import { chooseOne } from "../choice.js";
import { counted, element, grouped, inQuotes, named, section } from "../elements.js";
import { table } from "../table.js";
import { comparedEstimate, differenceMark, estimateText } from "./cells.js";

/** @import { Metric, Scenario } from "../data.js" */
/** @import { Experiment } from "../experiment.js" */
/** @import { Column } from "../table.js" */
/** @import { View } from "../view.js" */

const SPREAD_TITLES = { sd: "SD", min: "Min", p5: "5%", p50: "Median", p95: "95%", max: "Max" };

export const sortHint = () => element("span.screen-only", " A heading sorts by its column.");

/**
 * A number if the text is one.
 * @param {string} text
 */
function settingKey(text) {
  const number = Number(text.replace("inf", "Infinity"));
  return Number.isNaN(number) ? text : number;
}

/** @param {View} view @param {Experiment} experiment @param {Metric[]} metrics */
export function scenariosSection(view, experiment, metrics) {
  const { scenarios, first, spec, data } = experiment;
  if (scenarios.length < 2) return false;
  // A swept or sampled scenario is named after its settings, so they stand in for its name.
  const isNamed = spec.scenarios.length > 0 || data.varied.length === 0;
  const countsDiffer = scenarios.some(({ replications }) => replications !== first.replications);
  const settings = data.varied.map((title) => ({
    title,
    cell: (scenario) => named(experiment.setting(scenario, title)),
    key: (scenario) => settingKey(experiment.setting(scenario, title)),
    isLabel: !isNamed,
  }));
  const figures = metrics.map((metric) => ({
    title: metric.name,
    cell: ({ index }) => comparedEstimate(experiment, metric, index),
    key: ({ index }) => metric.cells[index]?.mean,
  }));
  /** @type {(Column<Scenario> | false)[]} */
  const columns = [
    isNamed && { title: "Scenario", cell: ({ name }) => named(name), key: ({ name }) => name },
    ...(isNamed ? [...figures, ...settings] : [...settings, ...figures]),
    countsDiffer && {
      title: "Replications",
      cell: ({ replications }) => grouped(replications),
      key: ({ replications }) => replications,
    },
  ];
  return section(
    "scenarios",
    "Every scenario",
    [
      experiment.hasIntervals ? "Means" : "Values",
      ", and under them differences from ",
      inQuotes(first.name),
      ".",
      sortHint(),
    ],
    table(view, "scenarios", columns, scenarios),
  );
}

/**
 * A choice of one scenario, and its menu if there are several.
 * @param {View} view @param {Experiment} experiment @param {string} key
 */
export function scenarioChoice(view, { scenarios, winner }, key) {
  const names = scenarios.map(({ name }) => name);
  const { index, control } = chooseOne(view, key, "Scenario", names, winner?.index);
  return { index, controls: control && element("div.controls", control) };
}

/** @param {View} view @param {Experiment} experiment */
export function metricsSection(view, experiment) {
  const { metrics, hasIntervals, data } = experiment;
  const { index, controls } = scenarioChoice(view, experiment, "scenario of metrics");
  const { replications } = experiment.scenarios[index];
  const hasSpreads = metrics.some(({ cells }) => cells[index]?.spread);
  const spreadColumns = Object.entries(SPREAD_TITLES).map(([field, title]) => ({
    title,
    cell: ({ cells }) => element("span.figure", cells[index]?.spread?.[field] ?? "–"),
    key: ({ cells }) => Number(cells[index]?.spread?.[field]),
  }));
  /** @type {(Column<Metric> | false)[]} */
  const columns = [
    { title: "Metric", cell: ({ name }) => named(name), key: ({ name }) => name },
    {
      title: hasIntervals ? "Mean" : "Value",
      cell: ({ cells }) => estimateText(cells[index]),
      key: ({ cells }) => cells[index]?.mean,
    },
    Boolean(experiment.spec.controls) && {
      title: "Without controls",
      cell: ({ cells }) => element("span.figure", cells[index]?.raw_text ?? "–"),
      key: ({ cells }) => Number.parseFloat(cells[index]?.raw_text ?? ""),
    },
    index > 0 && {
      title: "Difference",
      cell: (metric) => differenceMark(experiment, metric, index),
      key: ({ cells }) => cells[index]?.difference?.mean,
    },
    ...(hasSpreads ? spreadColumns : []),
    metrics.some(({ cells }) => Number(cells[index]?.n) < replications) && {
      title: "Defined in",
      cell: ({ cells }) => cells[index]?.n,
      key: ({ cells }) => cells[index]?.n,
    },
  ];
  const what = hasIntervals ? "The mean, and the spread across replications." : "Its one value.";
  return section(
    "metrics",
    "Every metric",
    [
      [what, ...data.legend].join(" "),
      data.metrics_left_out > 0 &&
        ` ${counted(data.metrics_left_out, "more metric")} did not fit in this page; --metrics chooses which it holds.`,
    ],
    controls,
    table(view, "metrics", columns, metrics),
  );
}
