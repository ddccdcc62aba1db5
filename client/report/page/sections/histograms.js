// How much single replications vary.

import { box, charts, dot, Plot } from "../charts/plot.js";
import { paddedScale, tickOverhang } from "../charts/scales.js";
import { button, counted, element, listed, named, section, tidy } from "../elements.js";
import { isDefined } from "../experiment.js";

/** @import { Subset } from "../choice.js" */
/** @import { Histogram, Metric, Scenario } from "../data.js" */
/** @import { Experiment } from "../experiment.js" */
/** @import { View } from "../view.js" */

/**
 * The bars of a histogram, with neighbours merged until there are few enough for the number of
 * replications. A bar holds the values from `low` to `high`, and is drawn from `left` to `right`.
 * @param {Histogram} histogram
 */
function barsOf({ low: start, width, counts, is_whole: isWhole }) {
  const most = isWhole && width === 1 ? 16 : 8;
  const size = Math.ceil(counts.length / Math.max(most, 2 * Math.sqrt(d3.sum(counts))));
  return Array.from({ length: Math.ceil(counts.length / size) }, (_, bar) => {
    const count = d3.sum(counts.slice(bar * size, (bar + 1) * size));
    const [low, end] = [bar, bar + 1].map((edge) => start + edge * size * width);
    if (width === 0)
      return { count, low, high: low, left: low, right: low, words: `at ${tidy(low)}` };
    if (isWhole) {
      const words = end - low > 1 ? `from ${low} to ${end - 1}` : `at ${low}`;
      return { count, low, high: end - 1, left: low - 0.5, right: end - 0.5, words };
    }
    const high = end - (Math.abs(end) * Number.EPSILON || Number.MIN_VALUE);
    return {
      count,
      low,
      high,
      left: low,
      right: end,
      words: `from ${tidy(low)} to under ${tidy(end)}`,
    };
  });
}

/**
 * Buttons that replay the extremes of a metric in the scenarios that are shown.
 * @param {Experiment} experiment @param {string} metric
 * @param {{scenario: Scenario, histogram: Histogram}[]} strips
 */
function replayButtons({ options: { onReplay }, data: { selection } }, metric, strips) {
  if (!onReplay) return [];
  /** @param {"max" | "min"} pick @param {string} word */
  const offer = (pick, word) => {
    const value = d3[pick](strips, ({ histogram }) => histogram[pick]);
    const scenario = strips.find(({ histogram }) => histogram[pick] === value)?.scenario.name ?? "";
    const replay = () => onReplay({ scenario, metric, low: value, high: value, pick });
    const title = `${metric} was ${d3.format(".4~g")(value)}${strips.length > 1 ? `, in ${scenario}` : ""}`;
    return Object.assign(button("button.action", `Replay the ${word}`, replay), { title });
  };
  const buttons =
    metric !== selection?.metric
      ? [offer("max", "highest"), offer("min", "lowest")]
      : selection.maximize
        ? [offer("min", "worst"), offer("max", "best")]
        : [offer("max", "worst"), offer("min", "best")];
  return [element("div.controls.screen-only", buttons)];
}

/**
 * A strip for each scenario, over one axis. Each is scaled to its own tallest bar.
 * @param {View} view @param {Experiment} experiment @param {Metric} metric
 * @param {Subset<Scenario>} scenarios
 */
function histogramPlot(view, experiment, { name, cells }, scenarios) {
  const strips = scenarios.chosen.flatMap((scenario) => {
    const cell = cells[scenario.index];
    const histogram = cell?.spread?.histogram;
    if (!histogram || !isDefined(cell)) return [];
    return { scenario, mean: cell.mean, histogram, bars: barsOf(histogram) };
  });
  if (strips.length === 0) return undefined;
  const pitch = Math.max(52, 150 / strips.length);
  const plot = new Plot(view, name, pitch * strips.length + 26);
  const x = paddedScale(strips.flatMap(({ bars }) => bars.flatMap((bar) => [bar.left, bar.right])));
  x.range([tickOverhang(x), plot.width - tickOverhang(x)]);
  const isWhole = strips.some(({ histogram }) => histogram.is_whole);
  plot.xAxis(x, [pitch * strips.length, 4], isWhole);

  const { options, data } = experiment;
  const pick = name === data.selection?.metric && data.selection.maximize ? "min" : "max";
  const marks = strips.flatMap(({ scenario, mean, histogram, bars }, row) => {
    const [base, room] = [pitch * (row + 1), pitch - 12];
    const tallest = d3.max(bars, (bar) => bar.count);
    const span = x(bars[0].right) - x(bars[0].left);
    // Bars of single numbers stand apart, as there is nothing between them.
    const isDiscrete = histogram.is_whole && bars[0].low === bars[0].high;
    const width = Math.max(isDiscrete ? Math.min(0.8 * span, 60) : span - 1, 3);
    const placed = bars
      .filter(({ count }) => count > 0)
      .map(({ count, low, high, left, right, words }) => ({
        x: x((left + right) / 2),
        y: base - room / 2,
        stretch: room / 2,
        // A rare bar is the one that a reader looks for, so it is never too low to see.
        height: Math.max(1.5, (room * count) / tallest),
        lines: [scenario.name, `${counted(count, "replication")} ${words}`],
        replay:
          options.onReplay &&
          (() => options.onReplay?.({ scenario: scenario.name, metric: name, low, high, pick })),
      }));
    const boxes = placed.map((bar) => box(bar.x - width / 2, base, width, -bar.height));
    plot.fill(boxes, scenarios.colourOf(scenario), 0.7);
    plot.stroke([`M${x.range()[0]},${base}H${x.range()[1]}`], "var(--faint)", 0.5);
    plot.fill([dot(x(mean), base, 3.2)], "var(--ink)");
    return placed;
  });
  plot.explain(marks, ({ lines }) => lines);
  plot.svg.classed("replays", Boolean(options.onReplay));
  plot.figure.append(...replayButtons(experiment, name, strips));
  return plot;
}

/**
 * @param {View} view @param {Experiment} experiment @param {Metric[]} metrics
 * @param {Subset<Scenario>} scenarios
 */
export function histogramsSection(view, experiment, metrics, scenarios) {
  const hasHistograms = ({ cells }) => cells.some((cell) => cell?.spread?.histogram);
  if (!experiment.metrics.some(hasHistograms)) return false;
  const isLeftOut = (cell) => cell?.n > 1 && !cell.spread;
  const pooled = metrics.filter((metric) => metric.is_pooled);
  const lacking = metrics.filter(
    ({ cells, is_pooled: isPooled }) =>
      !isPooled && scenarios.chosen.some(({ index }) => isLeftOut(cells[index])),
  );
  const names = (some) => listed(some.map(({ name }) => named(name)));
  return section(
    "histograms",
    "From one replication to the next",
    [
      "Histograms of single replications, with a dot at the mean. More replications narrow an interval, but not this spread.",
      experiment.options.onReplay && element("span.screen-only", " Choose a bar to replay one."),
    ],
    scenarios.picker(),
    charts(metrics.map((metric) => histogramPlot(view, experiment, metric, scenarios))),
    lacking.length > 0 &&
      element("p.faint", "Some histograms of ", names(lacking), " did not fit in this page."),
    pooled.length > 0 && element("p.faint", "A single replication has no ", names(pooled), "."),
  );
}
