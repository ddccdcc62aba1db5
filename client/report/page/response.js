// How metrics respond to parameters: curves for one swept, heat maps for two, scatter for a sample.

import { listed } from "./answer.js";
import { Choice, element, legend, menu, named, section } from "./elements.js";
import { ends, isDefined } from "./experiment.js";
import {
  ACCENT,
  box,
  charts,
  HALF_WIDTH,
  PALETTE,
  Plot,
  paddedScale,
  scaleOver,
  shortened,
  tickOverhang,
  widest,
} from "./plot.js";

// A swept parameter's levels in order along an axis. Lists and infinities have no place on a
// number line, so they are spaced evenly.
function sweepAxis({ levels }) {
  const values = levels.map(Number);
  const isNumeric = values.every(Number.isFinite);
  const order = d3.range(levels.length);
  if (isNumeric) order.sort((a, b) => values[a] - values[b]);
  return { isNumeric, order, values: isNumeric ? values : order };
}

// Labels for evenly spaced levels: as many as fit, `pitch` apart.
export function levelLabels(texts, pitch) {
  const every = Math.ceil((Math.min(widest(texts), 90) + 10) / pitch);
  return texts
    .map((text, place) => ({ text: shortened(text, every * pitch - 6), place }))
    .filter(({ place }) => place % every === 0);
}

// Each group is {colour, offset}: its scenarios are at offset + level * stride along a dimension.
function groupPoints(experiment, metric, { offset }, { stride }, levels, xOf) {
  return levels.map((level) => {
    const scenario = experiment.scenarios[offset + level * stride];
    return { x: xOf(level, scenario), scenario, estimate: metric.cells[scenario.index] };
  });
}

function curvePlot(experiment, metric, dimension, groups) {
  const { isNumeric, order, values } = sweepAxis(dimension);
  const x = paddedScale(values);
  const lines = () =>
    groups.map((group) =>
      groupPoints(experiment, metric, group, dimension, order, (level) => x(values[level])),
    );
  const y = paddedScale(
    ends(
      lines()
        .flat()
        .map((point) => point.estimate),
    ),
  );
  const plot = Plot.framed(metric.name, x, y, dimension.name);
  if (isNumeric) {
    plot.xAxis(x, y.range(), values.every(Number.isInteger));
  } else {
    for (const { text, place } of levelLabels(dimension.levels, x(1) - x(0))) {
      plot.text(
        x(place),
        y.range()[0] + 12,
        text,
        place === 0 ? "start" : place === order.length - 1 ? "end" : "middle",
        "faint",
      );
    }
  }
  lines().forEach((points, index) => {
    if (isNumeric) plot.band(points, y, groups[index].colour);
    if (isNumeric && points.length > 40) return;
    plot.intervals(
      points.filter((point) => isDefined(point.estimate)),
      y,
      groups[index].colour,
    );
  });
  plot.identify(lines().flat(), y, experiment.winner);
  return plot;
}

function scatterPlot(experiment, metric, dimension, groups, parameter) {
  const given = experiment.spec.sample.ranges[parameter];
  const levels = [...new Set(experiment.scenarios.map((s) => experiment.setting(s, parameter)))];
  const { isNumeric, values } = sweepAxis({ levels });
  const places = new Map(levels.map((level, index) => [level, values[index]]));
  const x = paddedScale(
    Array.isArray(given) ? given : isNumeric ? values : [-0.5, levels.length - 0.5],
  );
  const clouds = () =>
    groups.map((group) =>
      groupPoints(
        experiment,
        metric,
        group,
        dimension,
        d3.range(dimension.levels.length),
        (_, scenario) => x(places.get(experiment.setting(scenario, parameter))),
      ).filter((point) => isDefined(point.estimate)),
    );
  const y = paddedScale(
    ends(
      clouds()
        .flat()
        .map((point) => point.estimate),
    ),
  );
  const plot = Plot.framed(metric.name, x, y, parameter);
  if (isNumeric) plot.xAxis(x, y.range());
  for (const { text, place } of isNumeric ? [] : levelLabels(levels, x(1) - x(0))) {
    plot.text(x(place), y.range()[0] + 12, text, "middle", "faint");
  }
  for (const [i, points] of clouds().entries()) plot.intervals(points, y, groups[i].colour);
  plot.identify(clouds().flat(), y, experiment.winner);
  return plot;
}

function heatMap(experiment, metric, [rows, columns], offset) {
  const plot = new Plot(metric.name, HALF_WIDTH, 300);
  const [rowOrder, columnOrder] = [sweepAxis(rows).order.reverse(), sweepAxis(columns).order];
  const [left, top, bottom] = [Math.min(90, widest(rows.levels)) + 28, 36, plot.height - 42];
  const [width, height] = [
    (plot.width - left - 12) / columnOrder.length,
    (bottom - top) / rowOrder.length,
  ];
  const tiles = d3.cross(d3.range(rowOrder.length), d3.range(columnOrder.length), (row, column) => {
    const scenario =
      experiment.scenarios[
        offset + rowOrder[row] * rows.stride + columnOrder[column] * columns.stride
      ];
    return {
      x: left + (column + 0.5) * width,
      y: top + (row + 0.5) * height,
      scenario,
      cell: metric.cells[scenario.index],
    };
  });
  const defined = tiles.filter((tile) => isDefined(tile.cell));
  const scale = scaleOver(defined.map((tile) => tile.cell.mean));
  const shade = (share) => d3.interpolateYlGnBu(0.05 + 0.9 * share);

  const gap = Math.min(width, height) > 12 ? 1 : 0;
  const outline = ({ x, y }) => box(x - width / 2, y - height / 2, width - gap, height - gap);
  const byShade = d3.range(65).map(() => []);
  for (const tile of defined) byShade[Math.round(64 * scale(tile.cell.mean))].push(outline(tile));
  byShade.forEach((paths, step) => {
    if (paths.length > 0) plot.fill(paths, shade(step / 64)).attr("shape-rendering", "crispEdges");
  });
  const meanText = (tile) => tile.cell.text.split(" ± ")[0];
  if (height > 15 && width > 25 && widest(defined.map(meanText)) < width - 3) {
    for (const tile of defined) {
      plot
        .text(tile.x, tile.y, meanText(tile), "middle")
        .style("fill", scale(tile.cell.mean) > 0.55 ? "white" : null);
    }
  }
  const best = tiles.find((tile) => tile.scenario === experiment.winner);
  if (best) plot.stroke([outline(best)], "var(--good)", 3);

  const keyEnd = plot.width - tickOverhang(scale);
  const key = scale.copy().range([keyEnd - 200, keyEnd]);
  for (const step of d3.range(50)) {
    plot
      .fill([box(key.range()[0] + 4 * step, 2, 4, 8)], shade(step / 49))
      .attr("shape-rendering", "crispEdges");
  }
  plot.xAxis(key, [10, 10]);
  for (const { text, place } of levelLabels(
    columnOrder.map((level) => columns.levels[level]),
    width,
  )) {
    plot.text(left + (place + 0.5) * width, bottom + 11, text, "middle", "faint");
  }
  rowOrder.forEach((level, place) => {
    if ((rowOrder.length - 1 - place) % Math.ceil(16 / height) > 0) return;
    plot.text(
      left - 7,
      top + (place + 0.5) * height,
      shortened(rows.levels[level], 90),
      "end",
      "faint",
    );
  });
  plot.text(
    (left + plot.width) / 2,
    plot.height - 9,
    shortened(columns.name, 400),
    "middle",
    "faint",
  );
  plot
    .text(-(top + bottom) / 2, 7, shortened(rows.name, 220), "middle", "faint")
    .attr("transform", "rotate(-90)");
  plot.explain(tiles, ({ scenario, cell }) => [scenario.name, cell?.text ?? "–"]);
  return plot;
}

export function responseSection(experiment, metrics) {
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
    .map((dimension) => ({
      ...dimension,
      choice: new Choice(dimension.name, dimension.levels, [0]),
    }));
  const groups = () => {
    const offset = d3.sum(slices, ({ choice, stride }) => choice.chosen[0] * stride);
    if (!coloured) return [{ colour: ACCENT, offset }];
    return coloured.levels.map((level, index) => ({
      name: coloured.kind === "named" ? level : `${coloured.name}=${level}`,
      colour: PALETTE[index],
      offset: offset + index * coloured.stride,
    }));
  };

  const parameters = sample
    ? experiment.varied.filter((name) => experiment.isSampled(name))
    : plotted.map(({ name }) => name);
  const draw = (metric) =>
    sample
      ? parameters.map((parameter) => scatterPlot(experiment, metric, sample, groups(), parameter))
      : plotted.length === 1
        ? curvePlot(experiment, metric, plotted[0], groups())
        : heatMap(experiment, metric, plotted, groups()[0].offset);
  const intervals = `${experiment.confidence} confidence interval`;
  const explanation = sample
    ? `Each point is one sampled scenario, with its ${intervals}.`
    : plotted.length === 1
      ? `Means with ${intervals}s.`
      : "Each tile is a scenario's mean. Darker is higher.";
  return section(
    "response",
    ["Response to ", listed(parameters.map(named))],
    [explanation, experiment.winner && " The best scenario is outlined in green."],
    slices.length > 0 &&
      element(
        "div.controls",
        slices.map(({ name, levels, choice }) => [
          element("span.faint", named(name)),
          menu(name, levels, (level) => choice.set([level])),
        ]),
      ),
    coloured && legend(groups()),
    Choice.follow([metrics, ...slices.map(({ choice }) => choice)], () =>
      charts(metrics.chosen.map(draw)),
    ),
  );
}
