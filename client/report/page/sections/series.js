// Queues, levels and utilisation over time.

import { Calendar } from "../calendar.js";
import { textWidth } from "../charts/labels.js";
import { batches, box, charts, PALETTE, Plot } from "../charts/plot.js";
import { scaleOver } from "../charts/scales.js";
import { Subset } from "../choice.js";
import { grouped, legend, section, tidy } from "../elements.js";
import { ends, isDefined } from "../experiment.js";

/** @import { Scale } from "../charts/scales.js" */
/** @import { Metric, Scenario, Series } from "../data.js" */
/** @import { Experiment } from "../experiment.js" */
/** @import { View } from "../view.js" */

const FIRST_SERIES = 4;
// By the last part of a series's name, and then by what kind of object has that name.
const UNITS = {
  utilization: "share of units in use",
  queue: "number waiting",
  population: "number under way",
  METRIC_SOURCE_STORE: "items held",
  METRIC_SOURCE_CONTAINER: "amount held",
};

/**
 * A value is an average over its interval.
 * @param {Series} [series]
 */
function intervalsOf(series) {
  const finite = (number) => (Number.isFinite(number) ? Number(number) : undefined);
  return (series?.time ?? []).map((end, i) => ({
    start: series?.time[i - 1] ?? 0,
    end,
    estimate: { mean: finite(series?.mean[i]), half: finite(series?.half_width[i]) },
  }));
}

/**
 * The frame of a plot over time. With a clock, its ticks fall on days and hours.
 * @param {View} view @param {Experiment} experiment @param {string} title @param {string} unit
 * @param {{end: number}[]} points @param {Scale} y
 */
function timePlot(view, { data: { clock } }, title, unit, points, y) {
  const x = scaleOver([0, ...points.map((point) => point.end)]);
  const calendar = clock && new Calendar(clock);
  const ticks = calendar?.ticks(x.domain()[1], view.chartWidth < 420 ? 3 : 4);
  const label = ticks
    ? `time from ${calendar?.describe(0)}`
    : `time, in ${clock?.unit ?? "the model's unit"}`;
  const plot = Plot.framed(view, title, x, y, label, { unit });
  const [bottom, top] = y.range();
  if (ticks) {
    let free = 0;
    const fitting = ticks.times.filter((time) => {
      const half = textWidth(ticks.format(time)) / 2;
      if (x(time) - half < free || x(time) + half > plot.width) return false;
      free = x(time) + half + 8;
      return true;
    });
    const axis = d3.axisBottom(x).tickValues(fitting).tickFormat(ticks.format);
    plot.axis(axis.tickSize(bottom - top), 0, top);
  } else {
    plot.xAxis(x, y.range());
  }
  const describe = ({ name, start, end, estimate: { mean, half } }) => [
    name,
    `${d3.format(".4~g")(mean)}${half ? ` ± ${d3.format(".2~g")(half)}` : ""}`,
    calendar && ticks
      ? `from ${calendar.describe(start)} to ${calendar.describe(end)}`
      : `from time ${tidy(start)} to ${tidy(end)}`,
  ];
  return { plot, x, describe };
}

/** @param {Experiment} experiment @param {Plot} plot @param {Scale} x @param {Scale} y */
function markWarmup({ data: { warmup } }, plot, x, y) {
  if (!(warmup > 0)) return;
  const [[left], [bottom, top]] = [x.range(), y.range()];
  plot.fill([box(left, top, x(warmup) - left, bottom - top)], "var(--faint)", 0.12);
  plot
    .stroke([`M${x(warmup)},${top}V${bottom}`], "var(--faint)", 1)
    .attr("stroke-dasharray", "4 3");
  const isEarly = x(warmup) < plot.width / 2;
  plot.text(x(warmup), top - 9, "end of warm-up", isEarly ? "start" : "end", "faint");
}

/**
 * @param {View} view @param {Experiment} experiment @param {string} name
 * @param {Subset<Scenario>} scenarios
 */
function seriesPlot(view, experiment, name, scenarios) {
  const lines = scenarios.chosen.map(({ series }) =>
    intervalsOf(series.find((s) => s.name === name)),
  );
  const estimates = lines.flat().map((point) => point.estimate);
  // A wide band must not suggest that a queue can be shorter than empty.
  const floor = estimates.some(({ mean = 0 }) => mean < 0) ? -Infinity : 0;
  const y = scaleOver([0, ...ends(estimates).map((end) => Math.max(floor, end))])
    .nice(5)
    .clamp(true);
  const source = experiment.metrics.find(({ owner }) => owner === name)?.source;
  const unit = UNITS[source ?? name.split(".").slice(1).at(-1) ?? ""] ?? "mean level";
  const { plot, x, describe } = timePlot(view, experiment, name, unit, lines.flat(), y);
  markWarmup(experiment, plot, x, y);
  const marks = scenarios.chosen.flatMap((scenario, index) => {
    const points = lines[index].map((point) => ({
      ...point,
      name: scenario.name,
      x: x((point.start + point.end) / 2),
      y: y(point.estimate.mean),
    }));
    if (points.length > 0) plot.band(points, y, scenarios.colourOf(scenario));
    return points.filter((point) => isDefined(point.estimate));
  });
  plot.explain(marks, describe);
  return plot;
}

/**
 * The shares of one State in one scenario, the first at the bottom.
 * @param {View} view @param {Experiment} experiment @param {string} state @param {Scenario} scenario
 */
function stackedPlot(view, experiment, state, scenario) {
  const shares = scenario.series.filter((series) => series.share_of === state);
  if (shares.length === 0) return undefined;
  const layers = shares.map((series) => intervalsOf(series));
  const y = scaleOver([0, 1]);
  const title = experiment.scenarios.length > 1 ? `${state}, ${scenario.name}` : state;
  const { plot, x, describe } = timePlot(
    view,
    experiment,
    title,
    "share of the time",
    layers[0],
    y,
  );
  const tops = layers[0].map(() => 0);
  const keys = shares.map(({ name }, index) => ({
    name: name.slice(`${state}.share[`.length, -1),
    colour: PALETTE[index % PALETTE.length],
  }));
  const marks = keys.flatMap(({ name, colour }, index) => {
    const points = layers[index].flatMap((point, i) => {
      const { mean = 0 } = point.estimate;
      if (mean <= 0) return [];
      const bottom = y(tops[i]);
      tops[i] += mean;
      const [left, right, top] = [x(point.start), x(point.end), y(tops[i])];
      const outline = box(left, top, right - left, bottom - top);
      return { ...point, name, outline, x: (left + right) / 2, y: (top + bottom) / 2 };
    });
    for (const some of batches(points.map(({ outline }) => outline))) plot.fill(some, colour, 0.85);
    return points;
  });
  markWarmup(experiment, plot, x, y);
  plot.explain(marks, describe);
  plot.figure.append(legend(keys));
  return plot;
}

/**
 * The series of a metric's object: for `desk.wait.mean`, the desk's utilisation and queue.
 * @param {Metric} metric @param {{name: string}[]} items
 */
const seriesBehind = ({ owner }, items) =>
  items.filter(({ name }) => name === owner || name.replace(/\.\w+$/, "") === owner);

/**
 * @param {View} view @param {Experiment} experiment @param {Metric[]} metrics
 * @param {Subset<Scenario>} scenarios
 */
export function seriesSection(view, experiment, metrics, scenarios) {
  const { series_left_out: leftOut, confidence, warmup } = experiment.data;
  const all = experiment.scenarios.flatMap((scenario) => scenario.series);
  if (all.length === 0 && leftOut === 0) return false;
  const states = new Set(all.map((series) => series.share_of));
  const names = new Set(all.map((series) => series.share_of ?? series.name));
  const items = [...names].map((name) => ({ name }));
  const behindAll = (some) => some.flatMap((metric) => seriesBehind(metric, items));
  const behind = [...new Set(behindAll(metrics))];
  const foremost = new Set([...behindAll(experiment.headlines.slice(0, 30)), ...items]);
  const series = new Subset(view, {
    // The reader's own choice lasts until the metrics call for other series.
    key: `series ${behind.map(({ name }) => name).join()}`,
    label: "Series",
    items,
    initial: behind.length > 0 ? behind : [...foremost].slice(0, FIRST_SERIES),
  });
  const plotsOf = ({ name }) =>
    states.has(name)
      ? scenarios.chosen.map((scenario) => stackedPlot(view, experiment, name, scenario))
      : seriesPlot(view, experiment, name, scenarios);
  return section(
    "series",
    "Over time",
    [
      experiment.hasIntervals
        ? `Means across replications, with ${confidence} confidence bands.`
        : "The course of one replication.",
      behind.length === 0 &&
        metrics.length > 0 &&
        " None of the chosen metrics has a series, so these are others.",
      warmup > 0 && " The warm-up, in grey, is left out of every other figure.",
      leftOut > 0 && ` ${grouped(leftOut)} series did not fit in this page.`,
    ],
    series.picker(),
    scenarios.picker(),
    charts(series.chosen.map(plotsOf)),
  );
}
