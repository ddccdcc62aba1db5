// A metric over two swept parameters, as a grid of shaded tiles.

import { distinctLabels, shortened, textWidth, widest } from "../charts/labels.js";
import { box, Plot } from "../charts/plot.js";
import { scaleOver, sweepAxis, tickOverhang } from "../charts/scales.js";
import { element } from "../elements.js";
import { isDefined } from "../experiment.js";

/** @import { Cell, Metric } from "../data.js" */
/** @import { Dimension, Experiment } from "../experiment.js" */
/** @import { View } from "../view.js" */

const MOST_NUMBERED_ROWS = 30;
const SHADES = 64;
const shade = (share) => d3.interpolateYlGnBu(0.05 + 0.9 * share);

/**
 * How to write the means so that they fit in their tiles: as in the tables if possible, and
 * otherwise with fewer digits, or in a wider plot.
 * @param {View} view @param {(Cell & {mean: number})[]} cells @param {(width: number) => number} tileWidth
 */
function fitNumbers(view, cells, tileWidth) {
  const rounded = (digits) => (cell) =>
    d3.format(Math.abs(cell.mean) >= 1000 ? `.${digits}~s` : `.${digits}~r`)(cell.mean);
  const formats = [(cell) => cell.text.split(" ")[0], rounded(4), rounded(3)];
  for (const isWide of [false, true]) {
    for (const format of isWide ? [...formats, rounded(2)] : formats) {
      const room = tileWidth(isWide ? view.width : view.chartWidth) - 5;
      if (cells.every((cell) => textWidth(format(cell)) <= room)) return { format, isWide };
    }
  }
  return undefined;
}

/** @param {Plot} plot @param {Untyped} scale */
function drawKey(plot, scale) {
  const end = plot.width - tickOverhang(scale);
  for (const step of d3.range(50)) {
    plot
      .fill([box(end - 200 + 4 * step, 2, 4, 8)], shade(step / 49))
      .attr("shape-rendering", "crispEdges");
  }
  plot.xAxis(scale.copy().range([end - 200, end]), [10, 10]);
}

/**
 * @param {View} view @param {Experiment} experiment @param {Metric} metric
 * @param {Dimension[]} dimensions @param {number} offset The index of the grid's first scenario.
 */
export function heatMap(view, experiment, metric, dimensions, offset) {
  // On a narrow page there is more room down than across.
  const [rows, columns] = view.isNarrow ? [...dimensions].reverse() : dimensions;
  const [rowOrder, columnOrder] = [sweepAxis(rows).order.reverse(), sweepAxis(columns).order];
  const grid = rowOrder.flatMap((rowLevel, row) =>
    columnOrder.map((level, column) => {
      const scenario =
        experiment.scenarios[offset + rowLevel * rows.stride + level * columns.stride];
      return { row, column, scenario, cell: metric.cells[scenario.index] };
    }),
  );
  const cells = grid.map(({ cell }) => cell).filter(isDefined);
  const [left, top] = [Math.min(90, widest(rows.levels)) + 28, 36];
  const tileWidth = (whole) => (whole - left - 12) / columnOrder.length;
  const numbers =
    rowOrder.length <= MOST_NUMBERED_ROWS ? fitNumbers(view, cells, tileWidth) : undefined;
  const height = Math.min(56, Math.max(222 / rowOrder.length, numbers ? 20 : 0));
  const bottom = top + height * rowOrder.length;
  const plot = new Plot(view, metric.name, bottom + 42, { isWide: numbers?.isWide });
  const width = tileWidth(plot.width);
  const x = (column) => left + (column + 0.5) * width;
  const y = (row) => top + (row + 0.5) * height;
  const tiles = grid.map((tile) => ({ ...tile, x: x(tile.column), y: y(tile.row) }));

  const scale = scaleOver(cells.map((cell) => cell.mean));
  const gap = Math.min(width, height) > 12 ? 1 : 0;
  const outline = (tile) => box(tile.x - width / 2, tile.y - height / 2, width - gap, height - gap);
  const byShade = d3.range(SHADES + 1).map(() => []);
  for (const tile of tiles) {
    if (isDefined(tile.cell))
      byShade[Math.round(SHADES * scale(tile.cell.mean))].push(outline(tile));
  }
  for (const [step, paths] of byShade.entries()) {
    if (paths.length > 0)
      plot.fill(paths, shade(step / SHADES)).attr("shape-rendering", "crispEdges");
  }
  for (const { cell, ...at } of tiles) {
    if (!numbers || !isDefined(cell)) continue;
    // The shades are the same in both themes, and so is the text on them.
    const colour = scale(cell.mean) > 0.55 ? "white" : "black";
    plot.text(at.x, at.y, numbers.format(cell), "middle").style("fill", colour);
  }
  const best = tiles.find((tile) => tile.scenario === experiment.winner);
  if (best) {
    plot.stroke([outline(best)], "var(--paper)", 5);
    plot.stroke([outline(best)], "var(--good)", 3);
  }

  drawKey(plot, scale);
  plot.levelAxis(
    x,
    columnOrder.map((level) => columns.levels[level]),
    bottom,
  );
  const rowLabels = distinctLabels(rows.levels, 90);
  for (const [row, level] of rowOrder.entries()) {
    if ((rowOrder.length - 1 - row) % Math.ceil(16 / height) > 0) continue;
    plot.text(left - 7, y(row), rowLabels[level], "end", "faint");
  }
  const across = shortened(columns.name, plot.width - left);
  plot.text((left + plot.width) / 2, plot.height - 9, across, "middle", "faint");
  plot
    .text(-(top + bottom) / 2, 7, shortened(rows.name, bottom), "middle", "faint")
    .attr("transform", "rotate(-90)");
  plot.explain(tiles, ({ scenario, cell }) => [scenario.name, cell?.text ?? "–"]);
  if (!numbers) {
    plot.figure.append(element("p.faint", "Too small for numbers, which “Every scenario” has."));
  }
  return plot;
}
