// Each scenario's mean and interval.

import { distinctLabels, shortened, widest } from "../charts/labels.js";
import { ACCENT, charts, dot, errorBar, Plot } from "../charts/plot.js";
import { paddedScale, tickOverhang } from "../charts/scales.js";
import { inQuotes, section } from "../elements.js";
import { differenceText, ends, isDefined, lowerEnd, upperEnd } from "../experiment.js";

/** @import { Metric } from "../data.js" */
/** @import { Experiment } from "../experiment.js" */
/** @import { View } from "../view.js" */

const MOST_NAMED_ROWS = 30;

/**
 * The two halves of a forest plot, each with a row for each scenario.
 * @param {Experiment} experiment @param {Metric} metric
 */
function panelsOf(experiment, metric) {
  const { first, winner, hasIntervals, data } = experiment;
  const means = metric.cells.map((cell, index) => ({
    estimate: cell,
    text: cell?.text ?? "–",
    colour:
      index === winner?.index && metric.name === data.selection?.metric ? "var(--good)" : ACCENT,
  }));
  const differences = metric.cells.map((cell, index) => ({
    estimate: cell?.difference,
    text: index === 0 ? "" : differenceText(cell),
    colour: `var(--${experiment.toneOf(metric, cell)})`,
  }));
  return [
    { title: hasIntervals ? "Mean" : "Value", rows: means, origin: [] },
    { title: `Difference from ${first.name}`, rows: differences, origin: [0] },
  ];
}

/**
 * A row for each scenario, with its mean on the left and its difference on the right. A narrow page
 * has the differences below, and each row's words above its interval.
 * @param {View} view @param {Experiment} experiment @param {Metric} metric
 */
function forestPlot(view, experiment, metric) {
  const { scenarios, winner } = experiment;
  const { isNarrow, width } = view;
  const [head, pitch] = [22, isNarrow ? 40 : scenarios.length > 12 ? 19 : 24];
  const height = head + pitch * scenarios.length + 24;
  const plot = new Plot(view, metric.name, isNarrow ? 2 * height + 6 : height, { isWide: true });
  const names = scenarios.map(({ name }) => name);
  const left = isNarrow ? 0 : Math.min(width / 4, widest(names)) + 20;
  const panelWidth = isNarrow ? width : (width - left) / 2;

  const marks = panelsOf(experiment, metric).flatMap(({ title, rows, origin }, side) => {
    const [start, top] = isNarrow
      ? [0, side * (height + 6) + head]
      : [left + side * panelWidth, head];
    const [end, bottom] = [start + panelWidth, top + pitch * rows.length];
    const textRoom = Math.min(widest(rows.map(({ text }) => text)), 0.6 * panelWidth);
    const x = paddedScale([...origin, ...ends(rows.map(({ estimate }) => estimate))]);
    // Plots of different metrics line up, unless their figures are long.
    const margin = isNarrow ? tickOverhang(x) : Math.max(0.35 * panelWidth, textRoom + 26);
    x.range([isNarrow ? margin : start, end - margin]);
    plot.text(start, top - 12, shortened(title, panelWidth), "start", "faint");
    plot.xAxis(x, [bottom, top]);
    const labels = distinctLabels(names, isNarrow ? width - textRoom - 12 : left - 19);
    const placed = rows.flatMap(({ estimate, text, colour }, index) => {
      const y = top + pitch * (index + (isNarrow ? 0.62 : 0.5));
      const line = isNarrow ? y - 14 : y;
      if (isNarrow || side === 0) {
        plot.text(0, line, labels[index], "start", index === winner?.index ? "good" : null);
      }
      const words = shortened(text, textRoom + 1);
      const figure = isNarrow
        ? plot.text(end, line, words, "end")
        : plot.text(end - margin + 12, line, words);
      if (colour !== ACCENT) figure.style("fill", colour);
      if (!isDefined(estimate)) return [];
      if (estimate.half)
        plot.stroke([errorBar(x(lowerEnd(estimate)), x(upperEnd(estimate)), y)], colour);
      plot.fill([dot(x(estimate.mean), y, 3.2)], colour);
      return { x: x(estimate.mean), y, lines: [names[index], `${title}: ${text}`] };
    });
    for (const zero of origin) plot.stroke([`M${x(zero)},${top}V${bottom}`], "var(--ink)", 1, 0.5);
    return placed;
  });
  // The words go over the lines, which may cross them.
  plot.svg.selectAll(":scope > text").classed("haloed", isNarrow).raise();
  plot.explain(marks, ({ lines }) => lines);
  return plot;
}

/**
 * With too many scenarios to name, they go in order of their means.
 * @param {View} view @param {Experiment} experiment @param {Metric} metric
 */
function rankedPlot(view, experiment, metric) {
  const ranked = experiment.ranked(metric);
  const [x, y] = [paddedScale([1, ranked.length]), paddedScale(ends(metric.cells))];
  const plot = Plot.framed(view, metric.name, x, y, "scenarios, from lowest to highest");
  plot.xAxis(x, y.range(), true);
  const points = ranked.map((scenario, rank) => ({
    x: x(rank + 1),
    scenario,
    estimate: metric.cells[scenario.index],
  }));
  plot.intervals(points, y, ACCENT);
  const [baseline] = metric.cells;
  if (isDefined(baseline)) {
    plot
      .stroke([`M${x.range()[0]},${y(baseline.mean)}H${x.range()[1]}`], "var(--ink)", 1, 0.6)
      .attr("stroke-dasharray", "4 3");
  }
  plot.identify(points, y, experiment.winner);
  return plot;
}

/** @param {View} view @param {Experiment} experiment @param {Metric[]} metrics */
export function intervalsSection(view, experiment, metrics) {
  const { scenarios, first, hasIntervals, data } = experiment;
  if (scenarios.length < 2) return false;
  const namesFit = scenarios.length <= MOST_NAMED_ROWS;
  return section(
    "intervals",
    "By scenario",
    [
      hasIntervals
        ? `Means with ${data.confidence} confidence intervals. `
        : "One replication of each. ",
      namesFit
        ? hasIntervals &&
          "A difference is real if its interval leaves out zero and has no “?”. Those of one metric hold jointly."
        : ["The dashed line is the first scenario, ", inQuotes(first.name), "."],
    ],
    charts(metrics.map((metric) => (namesFit ? forestPlot : rankedPlot)(view, experiment, metric))),
  );
}
