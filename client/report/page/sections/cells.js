// Estimates as they appear in tables and sentences.

import { element } from "../elements.js";
import { differenceText, isDefined } from "../experiment.js";

/** @import { Estimate, Metric } from "../data.js" */
/** @import { Experiment } from "../experiment.js" */

/** @param {Estimate | null} [estimate] */
export const estimateText = (estimate) =>
  element(isDefined(estimate) ? "span.figure" : "span.faint", estimate?.text ?? "–");

/** @param {Experiment} experiment @param {Metric} metric @param {number} scenario */
export function differenceMark(experiment, metric, scenario, tag = "span") {
  const cell = metric.cells[scenario];
  return element(`${tag}.figure.${experiment.toneOf(metric, cell)}`, differenceText(cell));
}

/**
 * A mean, and under it its difference from the first scenario.
 * @param {Experiment} experiment @param {Metric | undefined} metric @param {number} scenario
 */
export const comparedEstimate = (experiment, metric, scenario) => [
  estimateText(metric?.cells[scenario]),
  metric && scenario > 0 && differenceMark(experiment, metric, scenario, "small"),
];
