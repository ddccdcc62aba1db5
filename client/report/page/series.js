// Queues, levels and utilisation over time.

import { Calendar } from "./calendar.js";
import { Choice, grouped, legend, section } from "./elements.js";
import { ends, isDefined } from "./experiment.js";
import { batches, box, charts, HALF_WIDTH, PALETTE, Plot, scaleOver, widest } from "./plot.js";

const FIRST_SERIES = 6;

// A value is an average over its interval.
function intervalsOf({ time = [], mean, half_width: half } = {}) {
  const finite = (number) => (Number.isFinite(number) ? number : undefined);
  return time.map((end, i) => ({
    start: time[i - 1] ?? 0,
    end,
    estimate: { mean: finite(mean[i]), half: finite(half[i]) },
  }));
}

// The frame of a plot over time. With a clock, its ticks fall on days and hours.
function timePlot({ clock }, title, points, y) {
  const x = scaleOver([0, ...points.map((point) => point.end)]);
  const calendar = clock && new Calendar(clock);
  const ticks = calendar?.ticks(x.domain()[1]);
  const label = ticks
    ? `time from ${calendar.describe(0)}`
    : `time${clock ? ` in ${clock.unit}` : ""}`;
  const plot = Plot.framed(title, x, y, label);
  const [bottom, top] = y.range();
  if (ticks) {
    const fits = (time) => x(time) + widest([ticks.format(time)]) / 2 <= plot.width;
    const axis = d3.axisBottom(x).tickValues(ticks.times.filter(fits)).tickFormat(ticks.format);
    plot.axis(axis.tickSize(bottom - top), 0, top);
  } else {
    plot.xAxis(x, y.range());
  }
  const during = ({ start, end }) =>
    ticks
      ? `from ${calendar.describe(start)} to ${calendar.describe(end)}`
      : `from time ${start} to ${end}`;
  return { plot, x, during };
}

function markWarmup({ warmup }, plot, x, y) {
  if (!(warmup > 0)) return;
  const [[left], [bottom, top]] = [x.range(), y.range()];
  plot.fill([box(left, top, x(warmup) - left, bottom - top)], "var(--faint)", 0.12);
  plot
    .stroke([`M${x(warmup)},${top}V${bottom}`], "var(--faint)", 1)
    .attr("stroke-dasharray", "4 3");
  const isEarly = x(warmup) < HALF_WIDTH / 2;
  plot.text(x(warmup), top - 9, "end of warm-up", isEarly ? "start" : "end", "faint");
}

const briefly = ({ mean, half }) =>
  `${d3.format(".4~g")(mean)}${half ? ` ± ${d3.format(".2~g")(half)}` : ""}`;

function seriesPlot(experiment, name, scenarios) {
  const lines = scenarios.map((scenario) =>
    intervalsOf(scenario.series.find((series) => series.name === name)).map((point) => ({
      scenario,
      ...point,
    })),
  );
  const points = lines.flat();
  const y = scaleOver([0, ...ends(points.map((point) => point.estimate))]).nice(5);
  const { plot, x, during } = timePlot(experiment, name, points, y);
  markWarmup(experiment, plot, x, y);
  for (const point of points)
    Object.assign(point, { x: x((point.start + point.end) / 2), y: y(point.estimate.mean) });
  for (const [index, line] of lines.entries()) plot.band(line, y, PALETTE[index]);
  plot.explain(
    points.filter((point) => isDefined(point.estimate)),
    (point) => [point.scenario.name, `${briefly(point.estimate)} ${during(point)}`],
  );
  return plot;
}

// The shares of one State in one scenario, the first at the bottom.
function stackedPlot(experiment, state, scenario) {
  const shares = scenario.series.filter((series) => series.share_of === state);
  if (shares.length === 0) return undefined;
  const layers = shares.map((series) => intervalsOf(series));
  const y = scaleOver([0, 1]);
  const title = experiment.scenarios.length > 1 ? `${state}, ${scenario.name}` : state;
  const { plot, x, during } = timePlot(experiment, title, layers[0], y);
  const tops = layers[0].map(() => 0);
  const keys = shares.map(({ name }, index) => ({
    name: name.slice(`${state}.share[`.length, -1),
    colour: PALETTE[index % PALETTE.length],
  }));
  const points = [];
  for (const [index, layer] of layers.entries()) {
    const boxes = [];
    for (const [i, point] of layer.entries()) {
      if (!(point.estimate.mean > 0)) continue;
      const bottom = y(tops[i]);
      tops[i] += point.estimate.mean;
      const [left, right, top] = [x(point.start), x(point.end), y(tops[i])];
      boxes.push(box(left, top, right - left, bottom - top));
      points.push({ ...point, key: keys[index], x: (left + right) / 2, y: (top + bottom) / 2 });
    }
    for (const some of batches(boxes)) plot.fill(some, keys[index].colour, 0.85);
  }
  markWarmup(experiment, plot, x, y);
  plot.explain(points, (point) => [point.key.name, `${briefly(point.estimate)} ${during(point)}`]);
  plot.figure.append(legend(keys));
  return plot;
}

export function seriesSection(experiment) {
  const having = experiment.scenarios.filter((scenario) => scenario.series.length > 0);
  const leftOut =
    experiment.series_left_out > 0 &&
    ` ${grouped(experiment.series_left_out)} series did not fit in this page.`;
  if (having.length === 0 && !leftOut) return false;
  const all = having.flatMap((scenario) => scenario.series);
  const states = new Set(all.map((series) => series.share_of));
  const names = new Set(all.map((series) => series.share_of ?? series.name));
  const items = [...names].map((name) => ({ name }));
  const plotsOf = ({ name }, chosen) =>
    states.has(name)
      ? chosen.map((scenario) => stackedPlot(experiment, name, scenario))
      : seriesPlot(experiment, name, chosen);
  const series = new Choice("Series", items, items.slice(0, FIRST_SERIES));
  const notable = experiment.notable(4).filter((scenario) => having.includes(scenario));
  const scenarios = new Choice("Scenarios", having, notable, PALETTE.length);
  return section(
    "series",
    "Over time",
    [
      `Means across replications, with ${experiment.confidence} confidence bands.`,
      experiment.warmup > 0 && " The warm-up, in grey, is left out of every other figure.",
      leftOut,
    ],
    items.length > FIRST_SERIES && series.picker(),
    scenarios.picker(),
    Choice.follow([series, scenarios], () => [
      experiment.scenarios.length > 1 && scenarioLegend(scenarios.chosen),
      charts(series.chosen.map((item) => plotsOf(item, scenarios.chosen))),
    ]),
  );
}

export const scenarioLegend = (scenarios) =>
  legend(scenarios.map(({ name }, index) => ({ name, colour: PALETTE[index] })));
