// Each scenario's mean and interval.

import { Choice, inQuotes, section } from "./elements.js";
import { differenceText, direction, ends, isDefined, lowerEnd, upperEnd } from "./experiment.js";
import { ACCENT, charts, dot, FULL_WIDTH, Plot, paddedScale, shortened, widest } from "./plot.js";

const MOST_NAMED_ROWS = 30;

// A row for each scenario, with its mean on the left and its difference on the right.
function forestPlot({ scenarios, first, winner }, { name, cells }) {
  const [top, pitch] = [22, scenarios.length > 12 ? 19 : 24];
  const bottom = top + pitch * scenarios.length;
  const plot = new Plot(name, FULL_WIDTH, bottom + 24);
  const rowAt = (index) => top + pitch * (index + 0.5);
  const left = Math.min(250, widest(scenarios.map((scenario) => scenario.name))) + 20;
  const panelWidth = (FULL_WIDTH - left) / 2;

  const panel = (start, title, values, rows) => {
    const textRoom = Math.max(150, widest(rows.map(({ text }) => text)) + 14);
    const x = paddedScale(values, [start, start + panelWidth - Math.min(textRoom, 280)]);
    plot.text(start, 10, shortened(title, panelWidth), "start", "faint");
    plot.xAxis(x, [bottom, top]);
    rows.forEach(({ estimate, text, colour }, index) => {
      const y = rowAt(index);
      plot.text(x.range()[1] + 12, y, text).style("fill", colour === ACCENT ? null : colour);
      if (!isDefined(estimate)) return;
      plot.stroke(
        [`M${x(lowerEnd(estimate))},${y - 4}v8m0,-4H${x(upperEnd(estimate))}m0,-4v8`],
        colour,
      );
      plot.fill([dot(x(estimate.mean), y, 3.2)], colour);
    });
    return x;
  };

  for (const scenario of scenarios) {
    plot
      .text(
        0,
        rowAt(scenario.index),
        shortened(scenario.name, left - 19),
        "start",
        scenario === winner ? "best" : null,
      )
      .append("title")
      .text(scenario.name);
  }
  panel(
    left,
    "Mean",
    ends(cells),
    cells.map((cell, index) => ({
      estimate: cell,
      text: cell?.text ?? "–",
      colour: index === winner?.index ? "var(--good)" : ACCENT,
    })),
  );
  const differences = cells.map((cell) => cell?.difference);
  const x = panel(
    left + panelWidth,
    `Difference from ${first.name}`,
    [0, ...ends(differences)],
    cells.map((cell, index) => ({
      estimate: cell?.difference,
      text: index === 0 ? "" : differenceText(cell),
      colour: direction(cell) ? "var(--ink)" : "var(--faint)",
    })),
  );
  plot.stroke([`M${x(0)},${top}V${bottom}`], "var(--ink)", 1, 0.6);
  return plot;
}

// With too many scenarios to name, they go in order of their means.
function rankedPlot(experiment, metric) {
  const ranked = experiment.ranked(metric);
  const [x, y] = [paddedScale([1, ranked.length]), paddedScale(ends(metric.cells))];
  const plot = Plot.framed(metric.name, x, y, "scenarios, from lowest to highest");
  plot.xAxis(x, y.range(), true);
  const points = ranked.map((scenario, rank) => ({
    x: x(rank + 1),
    scenario,
    estimate: metric.cells[scenario.index],
  }));
  plot.intervals(points, y, ACCENT);
  if (isDefined(metric.cells[0])) {
    plot
      .stroke([`M${x.range()[0]},${y(metric.cells[0].mean)}H${x.range()[1]}`], "var(--ink)", 1, 0.6)
      .attr("stroke-dasharray", "4 3");
  }
  plot.identify(points, y, experiment.winner);
  return plot;
}

export function intervalsSection(experiment, metrics) {
  const { scenarios, confidence, first } = experiment;
  if (scenarios.length < 2) return false;
  const namesFit = scenarios.length <= MOST_NAMED_ROWS;
  const draw = (metric) => (namesFit ? forestPlot : rankedPlot)(experiment, metric);
  return section(
    "intervals",
    "By scenario",
    [
      `Means with ${confidence} confidence intervals. `,
      namesFit
        ? "A difference is real if its interval leaves out zero and has no ?. Those of one metric hold jointly."
        : ["The dashed line is the first scenario, ", inQuotes(first.name), "."],
    ],
    Choice.follow([metrics], () => charts(metrics.chosen.map(draw))),
  );
}
