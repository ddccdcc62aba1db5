// How metrics respond to parameters: curves for one swept, heat maps for two, scatter for a sample.

import { ACCENT, charts, PALETTE, Plot } from "../charts/plot.js";
import { paddedScale, sweepAxis } from "../charts/scales.js";
import { chooseOne } from "../choice.js";
import { element, legend, listed, named, section } from "../elements.js";
import { ends } from "../experiment.js";
import { heatMap } from "./heat_map.js";

/** @import { Metric, Scenario } from "../data.js" */
/** @import { Dimension, Experiment } from "../experiment.js" */
/** @import { View } from "../view.js" */
/**
 * @typedef {{name: string, colour: string, scenarios: Scenario[]}} Group One curve, or one cloud of points.
 */

/**
 * A metric against a parameter. A sweep's points are joined, if its levels are numbers.
 * @param {View} view @param {Experiment} experiment @param {Metric} metric
 * @param {string} parameter @param {Group[]} groups @param {boolean} isSweep
 */
function responsePlot(view, experiment, metric, parameter, groups, isSweep) {
  const all = groups.flatMap(({ scenarios }) => scenarios);
  const levelOf = (scenario) => experiment.setting(scenario, parameter);
  // Two lists can have one text, such as "list of 200", so a sweep's levels go by their order.
  const levels = isSweep ? groups[0].scenarios.map(levelOf) : [...new Set(all.map(levelOf))];
  const indices = new Map(levels.map((level, index) => [level, index]));
  const { isNumeric, values, extent } = sweepAxis({ levels });
  const given = experiment.spec.sample?.ranges[parameter];
  const x = paddedScale(isNumeric && Array.isArray(given) ? [...given, ...extent] : extent);
  const y = paddedScale(ends(all.map(({ index }) => metric.cells[index])));
  const plot = Plot.framed(view, metric.name, x, y, parameter);
  if (isNumeric) plot.xAxis(x, y.range(), values.every(Number.isInteger));
  else plot.levelAxis(x, levels, y.range()[0]);

  const isCurve = isSweep && isNumeric;
  const points = groups.flatMap(({ scenarios, colour }) => {
    const own = scenarios
      .map((scenario, level) => ({
        x: x(values[isSweep ? level : (indices.get(levelOf(scenario)) ?? 0)]),
        scenario,
        estimate: metric.cells[scenario.index],
      }))
      .sort((a, b) => a.x - b.x);
    if (isCurve) plot.band(own, y, colour);
    if (!isCurve || own.length <= 40) plot.intervals(own, y, colour);
    return own;
  });
  plot.identify(points, y, experiment.winner);
  return plot;
}

/** @param {Experiment} experiment @param {Dimension[]} plotted */
function explanationOf({ hasIntervals, winner, data }, plotted) {
  const interval = `${data.confidence} confidence interval`;
  const best = winner && " The best scenario is outlined in green.";
  if (plotted.length > 1) return ["Each tile is a scenario. Darker is higher.", best];
  if (plotted[0].kind === "sample") {
    return [
      `Each point is one sampled scenario${hasIntervals ? `, with its ${interval}` : ""}.`,
      best,
    ];
  }
  return [hasIntervals ? `Means with ${interval}s.` : "One replication of each scenario.", best];
}

/** @param {View} view @param {Experiment} experiment @param {Metric[]} metrics */
export function responseSection(view, experiment, metrics) {
  const dimensions = experiment.dimensions();
  const sample = dimensions.find(({ kind }) => kind === "sample");
  const longest = dimensions
    .filter(({ kind }) => kind === "sweep")
    .sort((a, b) => b.levels.length - a.levels.length)
    .slice(0, 2)
    .reverse();
  const plotted = sample ? [sample] : longest;
  if (plotted.length === 0) return false;

  // Of the other dimensions, one may be shown by colour. The reader chooses a level of the rest.
  const others = dimensions.filter((dimension) => !plotted.includes(dimension));
  const coloured =
    plotted.length === 1 && others.find(({ levels }) => levels.length <= PALETTE.length);
  const slices = others
    .filter((dimension) => dimension !== coloured)
    .map(({ name, levels, stride }) => ({
      stride,
      ...chooseOne(view, `level ${name}`, name, levels),
    }));
  const offset = d3.sum(slices, ({ index, stride }) => index * stride);
  const [{ levels, stride }] = plotted;
  const from = (start) => levels.map((_, level) => experiment.scenarios[start + level * stride]);
  const groups = coloured
    ? coloured.levels.map((level, index) => ({
        name: coloured.kind === "named" ? level : `${coloured.name}=${level}`,
        colour: PALETTE[index],
        scenarios: from(offset + index * coloured.stride),
      }))
    : [{ name: "", colour: ACCENT, scenarios: from(offset) }];

  const parameters = sample
    ? experiment.data.varied.filter((name) => experiment.isSampled(name))
    : plotted.map(({ name }) => name);
  const draw = (/** @type {Metric} */ metric) =>
    plotted.length > 1
      ? heatMap(view, experiment, metric, plotted, offset)
      : parameters.map((name) => responsePlot(view, experiment, metric, name, groups, !sample));
  const controls = slices.map(({ control }) => control);
  return section(
    "response",
    ["Response to ", listed(parameters.map(named))],
    explanationOf(experiment, plotted),
    controls.length > 0 && element("div.controls", controls),
    coloured && legend(groups),
    charts(metrics.map(draw)),
  );
}
