// How much single replications vary.

import { listed } from "./answer.js";
import { Choice, counted, element, named, section } from "./elements.js";
import { isDefined } from "./experiment.js";
import { box, charts, dot, HALF_WIDTH, PALETTE, Plot, paddedScale, tickOverhang } from "./plot.js";
import { scenarioLegend } from "./series.js";

// Merges neighbouring bins until there are few enough for the number of replications.
function coarsened({ low, width, counts }) {
  const size = Math.ceil(counts.length / Math.max(8, 2 * Math.sqrt(d3.sum(counts))));
  const starts = d3.range(0, counts.length, size);
  return { low, width: width * size, counts: starts.map((i) => d3.sum(counts.slice(i, i + size))) };
}

// A strip for each scenario, over one axis. Each is scaled to its own tallest bar.
function histogramPlot({ name, cells }, scenarios) {
  const strips = scenarios
    .map((scenario, index) => ({ scenario, colour: PALETTE[index], cell: cells[scenario.index] }))
    .filter(({ cell }) => isDefined(cell) && cell.spread?.histogram)
    .map((strip) => ({ ...strip, ...coarsened(strip.cell.spread.histogram) }));
  if (strips.length === 0) return undefined;
  const pitch = Math.max(52, 150 / strips.length);
  const plot = new Plot(name, HALF_WIDTH, pitch * strips.length + 26);
  const edges = strips.flatMap(({ low, width, counts }) => [low, low + width * counts.length]);
  const x = paddedScale(edges);
  x.range([tickOverhang(x), HALF_WIDTH - tickOverhang(x)]);
  plot.xAxis(x, [pitch * strips.length, 4]);

  const bars = strips.flatMap(({ scenario, colour, cell, low, width, counts }, row) => {
    const [base, room] = [pitch * (row + 1), pitch - 12];
    const height = d3
      .scaleLinear()
      .domain([0, d3.max(counts)])
      .range([0, room]);
    const span = x(low + width) - x(low);
    const barWidth = Math.max(span - 1, 3);
    const own = counts.map((count, bin) => ({
      scenario,
      count,
      from: low + bin * width,
      width,
      x: x(low + (bin + 0.5) * width),
      y: base - room / 2,
    }));
    plot.fill(
      own.map((bar) => box(bar.x - barWidth / 2, base, barWidth, -height(bar.count))),
      colour,
      0.65,
    );
    plot.stroke([`M${x.range()[0]},${base}H${x.range()[1]}`], "var(--faint)", 0.5);
    plot.fill([dot(x(cell.mean), base, 3.2)], "var(--ink)");
    return own;
  });
  const edge = d3.format(".8~g");
  plot.explain(bars, ({ scenario, count, from, width }) => [
    scenario.name,
    `${counted(count, "replication")} ${width > 0 ? `from ${edge(from)} to under ${edge(from + width)}` : `at ${edge(from)}`}`,
  ]);
  return plot;
}

export function histogramsSection(experiment, metrics) {
  const hasHistograms = ({ cells }) => cells.some((cell) => cell?.n > 1 && cell.spread?.histogram);
  if (!experiment.metrics.some(hasHistograms)) return false;
  const scenarios = new Choice(
    "Scenarios",
    experiment.scenarios,
    experiment.notable(4),
    PALETTE.length,
  );
  return section(
    "histograms",
    "From one replication to the next",
    "Histograms of single replications, with a dot at the mean. More replications narrow an interval, but not this spread.",
    scenarios.picker(),
    Choice.follow([metrics, scenarios], () => {
      const lacking = metrics.chosen
        .filter(({ is_pooled: isPooled }) => !isPooled)
        .filter(({ cells }) =>
          scenarios.chosen.some(({ index }) => cells[index]?.n > 1 && !cells[index].spread),
        )
        .map(({ name }) => named(name));
      return [
        experiment.scenarios.length > 1 && scenarioLegend(scenarios.chosen),
        charts(metrics.chosen.map((metric) => histogramPlot(metric, scenarios.chosen))),
        lacking.length > 0 &&
          element("p.faint", "Some histograms of ", listed(lacking), " did not fit in this page."),
      ];
    }),
  );
}
