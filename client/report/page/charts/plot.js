// What the charts share. They are SVG, so they print sharply, and are drawn at the width that they
// have, so their text is always of one size. Marks of one colour share a path, which keeps
// thousands of them quick.

import { element, grouped, named } from "../elements.js";
import { isDefined, lowerEnd, upperEnd } from "../experiment.js";
import { levelLabels, shortened } from "./labels.js";
import { tickFormat, tickOverhang, widestTick } from "./scales.js";

/** @import { Estimate, Scenario } from "../data.js" */
/** @import { View } from "../view.js" */
/** @import { Mark } from "./tip.js" */
/** @import { Scale } from "./scales.js" */
/**
 * @typedef {{x: number, estimate: Estimate | null | undefined}} Point With x in the plot's units.
 */

export const PALETTE = [0, 1, 2, 3, 4, 5, 6, 7].map((index) => `var(--series-${index})`);
export const ACCENT = PALETTE[0];

export const dot = (x, y, r) =>
  `M${x - r},${y}a${r},${r} 0 1 0 ${2 * r},0a${r},${r} 0 1 0 ${-2 * r},0`;
export const box = (x, y, width, height) => `M${x},${y}h${width}v${height}h${-width}z`;
export const errorBar = (left, right, y) => `M${left},${y - 4}v8m0,-4H${right}m0,-4v8`;

/**
 * Splits marks among paths, as a browser's time for one grows faster than its length.
 * @param {string[]} marks
 */
export const batches = (marks) =>
  d3.range(0, marks.length, 250).map((i) => marks.slice(i, i + 250));

export class Plot {
  /**
   * @param {View} view @param {string} title @param {number} height
   * @param {{isWide?: boolean, unit?: string}} [style] A wide plot has a row to itself.
   */
  constructor(view, title, height, { isWide = false, unit = "" } = {}) {
    this.view = view;
    this.width = isWide ? view.width : view.chartWidth;
    this.height = height;
    this.svg = d3
      .create("svg")
      .attr("viewBox", `0 0 ${this.width} ${height}`)
      .attr("role", "img")
      .attr("aria-label", title);
    this.figure = element(
      isWide ? "figure.wide" : "figure",
      element("figcaption", named(title), unit && element("span.faint", ` ${unit}`)),
      this.svg.node(),
    );
  }

  /**
   * A plot with a y axis, whose scales `x` and `y` are fitted to the room that its labels leave.
   * @param {View} view @param {string} title @param {Scale} x @param {Scale} y
   * @param {string} xLabel @param {{isWide?: boolean, unit?: string}} [style]
   */
  static framed(view, title, x, y, xLabel, style) {
    const plot = new Plot(view, title, 240, style);
    const left = Math.max(28, widestTick(y)) + 10;
    const right = plot.width - tickOverhang(x);
    x.range([left, right]);
    y.range([plot.height - 42, 16]);
    const axis = d3.axisLeft(y).ticks(5).tickFormat(tickFormat(y, 5));
    plot.axis(axis.tickSize(left - right), left, 0);
    const label = shortened(xLabel, right - left);
    plot.text((left + right) / 2, plot.height - 9, label, "middle", "faint");
    return plot;
  }

  /** @param {Untyped} axis @param {number} x @param {number} y */
  axis(axis, x, y) {
    this.svg
      .append("g")
      .attr("class", "axis")
      .attr("transform", `translate(${x},${y})`)
      .call(axis.tickPadding(7));
  }

  /**
   * Its grid lines reach from `bottom` up to `top`. `isWhole` keeps ticks off fractions.
   * @param {Scale} x @param {number[]} span
   */
  xAxis(x, [bottom, top], isWhole = false) {
    const room = x.range()[1] - x.range()[0];
    const count = Math.max(2, room / Math.max(70, 1.8 * widestTick(x)));
    const all = x.ticks(count);
    // D3 may give more ticks than it is asked for.
    const isCrowded = all.length > 1 && x(all[1]) - x(all[0]) < widestTick(x) + 6;
    const ticks = all.filter(
      (tick, i) => (!isWhole || Number.isInteger(tick)) && (!isCrowded || i % 2 === 0),
    );
    const format = isWhole && !all.every(Number.isInteger) ? grouped : tickFormat(x, count);
    const axis = d3.axisBottom(x).tickValues(ticks).tickFormat(format);
    this.axis(axis.tickSize(bottom - top), 0, top);
  }

  /**
   * In place of an x axis, for levels at 0, 1 and so on.
   * @param {Scale} x @param {string[]} levels @param {number} bottom
   */
  levelAxis(x, levels, bottom) {
    for (const { text, place } of levelLabels(levels, x(1) - x(0))) {
      const room = 2 * Math.min(x(place), this.width - x(place));
      this.text(x(place), bottom + 12, shortened(text, room), "middle", "faint");
    }
  }

  /** @param {number} x @param {number} y @param {string} text @param {string | null} className */
  text(x, y, text, anchor = "start", className = null) {
    return this.svg
      .append("text")
      .attr("x", x)
      .attr("y", y)
      .attr("dy", "0.35em")
      .attr("text-anchor", anchor)
      .attr("class", className)
      .text(text);
  }

  /** @param {string[]} paths @param {string} colour */
  fill(paths, colour, opacity = 1) {
    return this.svg
      .append("path")
      .attr("d", paths.join(""))
      .style("fill", colour)
      .attr("opacity", opacity);
  }

  /** @param {string[]} paths @param {string} colour */
  stroke(paths, colour, width = 1.5, opacity = 1) {
    return this.fill(paths, "none", opacity)
      .style("stroke", colour)
      .attr("stroke-width", width)
      .attr("stroke-linejoin", "round");
  }

  /** @param {Point[]} points @param {Scale} y @param {string} colour */
  intervals(points, y, colour) {
    const radius = points.length > 300 ? 1.6 : points.length > 40 ? 2.3 : 3.2;
    const tint = `color-mix(in srgb, ${colour} ${points.length > 40 ? 35 : 70}%, var(--paper))`;
    // With many points, marks that fall on the same pixel are drawn once.
    const snap = points.length > 2000 ? Math.round : (place) => place;
    const defined = points.filter(({ estimate }) => isDefined(estimate));
    const marks = (mark) => [...new Set(defined.map(({ x, estimate }) => mark(snap(x), estimate)))];
    const bars = marks((x, e) => `M${x},${snap(y(lowerEnd(e)))}V${snap(y(upperEnd(e)))}`);
    const dots = marks((x, e) => dot(x, snap(y(e.mean)), radius));
    for (const some of batches(bars)) this.stroke(some, tint, Math.max(1, radius / 2));
    for (const some of batches(dots)) this.fill(some, colour);
  }

  /**
   * A line through the means and a band through the intervals, both broken where undefined.
   * @param {Point[]} points @param {Scale} y @param {string} colour
   */
  band(points, y, colour) {
    const over = (shape) => shape.defined((p) => isDefined(p.estimate)).x((p) => p.x);
    const area = over(d3.area())
      .y0((p) => y(lowerEnd(p.estimate)))
      .y1((p) => y(upperEnd(p.estimate)));
    this.fill([area(points)], colour, 0.18);
    const line = over(d3.line()).y((p) => y(p.estimate.mean));
    this.stroke([line(points)], colour, 1.8).attr("stroke-linecap", "round");
  }

  /** @param {number} x @param {number} y */
  ring(x, y) {
    this.stroke([dot(x, y, 7)], "var(--good)", 2);
  }

  /**
   * Gives each point a tip. The arrow keys take them in this order.
   * @param {Omit<Mark, "describe">[]} points
   * @param {(point: Untyped) => string[]} describe
   */
  explain(points, describe) {
    if (points.length === 0) return;
    const marks = points.map((point) => {
      const { x, y, stretch, replay } = point;
      return { x, y, stretch, replay, describe: () => describe(point) };
    });
    this.svg
      .attr("data-chart", this.view.marks.push(marks) - 1)
      .attr("tabindex", 0)
      .attr("role", "application")
      .attr("aria-roledescription", "chart, whose values the arrow keys give");
  }

  /**
   * Adds tips, and a ring around the winner.
   * @param {(Point & {scenario: Scenario})[]} points @param {Scale} y @param {Scenario} [winner]
   */
  identify(points, y, winner) {
    const placed = points.flatMap(({ x, scenario, estimate }) =>
      isDefined(estimate) ? { x, y: y(estimate.mean), scenario, text: estimate.text ?? "" } : [],
    );
    for (const point of placed) if (point.scenario === winner) this.ring(point.x, point.y);
    this.explain(placed, ({ scenario, text }) => [scenario.name, text]);
  }
}

/** @param {(Plot | undefined | (Plot | undefined)[])[]} plots */
export const charts = (plots) =>
  element(
    "div.charts",
    plots.flat().map((plot) => plot?.figure),
  );
