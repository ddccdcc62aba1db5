// The page of `manyrun fit`, whose data is a FitResult.

import { ACCENT, box, charts, dot, PALETTE, Plot } from "../charts/plot.js";
import { paddedScale, scaleOver } from "../charts/scales.js";
import { counted, element, legend, named, section } from "../elements.js";
import { table } from "../table.js";

/** @import { Message } from "../data.js" */
/** @import { View } from "../view.js" */

const BAR_COLOUR = "var(--faint)";
const fitNumber = (value) => (Number.isFinite(value) ? d3.format(",.4~g")(value) : "infinite");

/** @param {View} view @param {Message} group @param {Message[]} fits @param {string} unit */
function densityPlot(view, { bin_edges: edges, bin_shares: shares }, fits, unit) {
  const x = scaleOver(edges);
  const y = scaleOver([0, ...shares, ...fits.flatMap((fit) => fit.bin_shares)]).nice();
  const plot = Plot.framed(view, "Histogram and fitted densities", x, y, unit, {
    unit: "share in each bin",
  });
  plot.xAxis(x, y.range());
  const bars = shares.map((share, i) => {
    return { share, i, x: x((edges[i] + edges[i + 1]) / 2), y: y(share), stretch: plot.height };
  });
  const width = Math.max(x(edges[1]) - x(edges[0]) - 1, 1);
  plot.fill(
    bars.map((bar) => box(bar.x - width / 2, y(0), width, bar.y - y(0))),
    BAR_COLOUR,
    0.35,
  );
  fits.forEach((fit, rank) => {
    const points = bars.map((bar) => [bar.x, y(fit.bin_shares[bar.i])]);
    plot.stroke([d3.line()(points)], PALETTE[rank], rank === 0 ? 2.2 : 1.2);
  });
  const percent = d3.format(".2~%");
  plot.explain(bars, ({ share, i }) => [
    `${fitNumber(edges[i])} to ${fitNumber(edges[i + 1])}: ${percent(share)}`,
    ...fits.map((fit) => `${fit.distribution}: ${percent(fit.bin_shares[i])}`),
  ]);
  return plot;
}

/** @param {View} view @param {Message} group @param {Message[]} fits */
function quantilePlot(view, { quantiles }, fits) {
  if (fits.length === 0) return undefined;
  // A poor fit's tail would squeeze the rest into a corner, so only the best sets the scale.
  const all = [...quantiles, ...fits[0].quantiles];
  const [x, y] = [paddedScale(all), paddedScale(all)];
  const plot = Plot.framed(
    view,
    "Q-Q plot: a good fit follows the line",
    x,
    y,
    "fitted (across), observed (up)",
  );
  plot.xAxis(x, y.range());
  const [low, high] = x.domain();
  plot.stroke([`M${x(low)},${y(low)}L${x(high)},${y(high)}`], "var(--faint)", 1);
  for (const [rank, fit] of [...fits.entries()].reverse()) {
    const shown = d3.zip(fit.quantiles, quantiles).filter(([q]) => q >= low && q <= high);
    plot.fill(
      shown.map(([fitted, observed]) => dot(x(fitted), y(observed), rank === 0 ? 2.2 : 1.5)),
      PALETTE[rank],
    );
  }
  plot.explain(
    quantiles.map((observed, i) => ({ observed, i, x: x(fits[0].quantiles[i]), y: y(observed) })),
    ({ observed, i }) => [
      `observed: ${fitNumber(observed)}`,
      ...fits.map((fit) => `${fit.distribution}: ${fitNumber(fit.quantiles[i])}`),
    ],
  );
  return plot;
}

/** @param {View} view @param {Message} group @param {string} unit */
function ratePlot(view, { rates, step }, unit) {
  const x = scaleOver([0, rates.length * step]);
  const y = scaleOver([0, d3.max(rates)]).nice();
  const plot = Plot.framed(
    view,
    `Arrivals per ${unit.slice(0, -1) || "unit of time"}`,
    x,
    y,
    unit,
    { isWide: true },
  );
  plot.xAxis(x, y.range());
  const steps = rates.map((rate, i) => ({
    rate,
    i,
    x: x((i + 0.5) * step),
    y: y(rate),
    stretch: plot.height,
  }));
  const path = steps.map(({ i, y: level }) => `V${level}H${x((i + 1) * step)}`);
  plot.fill([`M${x(0)},${y(0)}`, ...path, `V${y(0)}z`], ACCENT, 0.6);
  plot.explain(steps, ({ rate, i }) => [`From ${fitNumber(i * step)}: ${fitNumber(rate)}`]);
  return plot;
}

/** @param {View} view @param {string} name @param {Message[]} fits */
function rankingTable(view, name, fits) {
  const columns = [
    { title: "Distribution", cell: (fit) => fit.distribution },
    { title: "Fits", cell: (fit) => (fit.acceptable ? "yes" : "no") },
    { title: "BIC", cell: (fit) => `+${(fit.bic - fits[0].bic).toFixed(1)}` },
    { title: "Distance", cell: (fit) => d3.format(".1%")(fit.distance) },
    { title: "Mean", cell: (fit) => fitNumber(fit.mean) },
    { title: "Code", cell: (fit) => element("code", fit.expression) },
  ];
  return table(view, name, columns, fits);
}

/** @param {Message[]} notes */
function fitNotes(notes) {
  const lines = notes.map(({ message }) => element("p", message));
  return lines.length > 0 && element("div.banner", lines);
}

/** @param {View} view @param {Message} group @param {number} index @param {Message} result */
function groupSection(view, group, index, { fits, unit = "" }) {
  const own = fits.filter((fit) => fit.group === group.group);
  const drawn = own.filter((fit) => fit.quantiles.length > 0);
  const isRate = group.rates.length > 0;
  return section(
    `group-${index}`,
    named(group.group || (isRate ? "Arrivals" : "Values")),
    isRate
      ? counted(group.count, "arrival")
      : `${counted(group.count, "value")}: mean ${fitNumber(group.mean)}, sd ${fitNumber(group.sd)}`,
    element("p.verdict", group.verdict),
    fitNotes(group.notes),
    legend(drawn.map((fit, rank) => ({ name: fit.distribution, colour: PALETTE[rank] }))),
    group.step && charts([ratePlot(view, group, unit)]),
    group.bin_edges.length > 1 &&
      charts([densityPlot(view, group, drawn, unit), quantilePlot(view, group, drawn)]),
    !isRate && own.length > 0 && rankingTable(view, `fits ${index}`, own),
  );
}

/** @param {View} view @param {Message} result */
export function fitSections(view, result) {
  return [
    fitNotes(result.notes),
    result.groups.map((group, index) => groupSection(view, group, index, result)),
    section("code", "Code", "Paste this into a model.", element("pre", result.code)),
  ];
}
