// What the scenarios change, for the first screen.

import { counted, element, listed, named, strong } from "../elements.js";

/** @import { Scenario } from "../data.js" */
/** @import { Experiment } from "../experiment.js" */

const MOST_PARAMETERS = 8;
const MOST_LISTED_VALUES = 4;

/**
 * The parameters that named scenarios set. The name of any other scenario already has its settings.
 * @param {Experiment} experiment
 */
export function differingParameters({ spec, data, scenarios }) {
  if (spec.scenarios.length === 0) return [];
  const differs = (_, i) =>
    scenarios.some(({ settings }) => settings[i] !== scenarios[0].settings[i]);
  return data.varied.filter(differs).slice(0, MOST_PARAMETERS);
}

/**
 * How a named scenario differs from the first.
 * @param {Experiment} experiment @param {Scenario} scenario
 */
export function changesOf(experiment, scenario) {
  return differingParameters(experiment)
    .filter((name) => !Object.hasOwn(experiment.spec.sweep, name))
    .filter(
      (name) => experiment.setting(scenario, name) !== experiment.setting(experiment.first, name),
    )
    .map((name) => `${name}=${experiment.setting(scenario, name)}`)
    .join(", ");
}

/**
 * For too many scenarios to list: each parameter, and its range.
 * @param {Experiment} experiment
 */
export function variedSentence(experiment) {
  const { varied } = experiment.data;
  const rangeOf = (name) => {
    const values = [...new Set(experiment.scenarios.map((s) => experiment.setting(s, name)))];
    if (values.length <= MOST_LISTED_VALUES) return values.join(", ");
    if (values.some((value) => Number.isNaN(Number(value)))) return counted(values.length, "value");
    values.sort((a, b) => Number(a) - Number(b));
    return `${values[0]} to ${values.at(-1)}`;
  };
  const phrases = varied
    .slice(0, MOST_PARAMETERS)
    .map((name) => [strong(name), " (", named(rangeOf(name)), ")"]);
  if (varied.length > MOST_PARAMETERS)
    phrases.push([counted(varied.length - MOST_PARAMETERS, "other")]);
  return (
    varied.length > 0 && element("p.parameter-ranges", "The scenarios vary ", listed(phrases), ".")
  );
}
