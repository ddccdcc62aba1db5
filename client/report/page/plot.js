// What the charts share. They are SVG, so they print sharply. Marks of one colour share a
// path, which keeps thousands of them quick.

import { element, fill, grouped, named } from "./elements.js";
import { isDefined, lowerEnd, upperEnd } from "./experiment.js";

export const HALF_WIDTH = 480;
export const FULL_WIDTH = 1000;
export const PALETTE = [
  "#1f5fa8",
  "#d9730d",
  "#2b8a6e",
  "#a23b72",
  "#6b5bc7",
  "#8c6d31",
  "#3aa6c9",
  "#5c6773",
];
export const ACCENT = PALETTE[0];

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `12px ${getComputedStyle(document.body).fontFamily}`;
const textWidth = (text) => ruler.measureText(text).width;
export const widest = (texts) => d3.max(texts, textWidth) ?? 0;

// Shortens text by cutting out its middle, since the names in a sweep differ at their ends.
export function shortened(text, width) {
  const letters = [...text];
  for (let keep = Math.min(60, letters.length >> 1); textWidth(text) > width && keep > 0; --keep) {
    text = `${letters.slice(0, keep).join("")}…${letters.slice(-keep).join("")}`;
  }
  return text;
}

// A scale that covers the values, even if there are none or they are all equal.
export function scaleOver(values, range = [0, 1]) {
  const [low = 0, high = 1] = d3.extent(values);
  const padding = low === high ? Math.abs(low) / 10 || 1 : 0;
  return d3
    .scaleLinear()
    .domain([low - padding, high + padding])
    .range(range);
}

// Like scaleOver, with some padding at each end.
export function paddedScale(values, range) {
  const scale = scaleOver(values);
  return scaleOver([scale.invert(-0.05), scale.invert(1.05)], range);
}

function tickFormat(scale, count) {
  const size = d3.max(scale.domain(), Math.abs);
  return size >= 1e9 || size < 1e-4 ? d3.format(".6~g") : scale.tickFormat(count);
}

// How far the label of a tick at the end of an x axis may reach past it.
export const tickOverhang = (x) => widest(x.ticks(5).map(tickFormat(x, 5))) / 2 + 8;

export const dot = (x, y, r) =>
  `M${x - r},${y}a${r},${r} 0 1 0 ${2 * r},0a${r},${r} 0 1 0 ${-2 * r},0`;
export const box = (x, y, width, height) => `M${x},${y}h${width}v${height}h${-width}z`;

// Splits marks among several paths, as a browser's time for one path grows faster than its length.
export const batches = (marks) =>
  d3.range(0, marks.length, 250).map((i) => marks.slice(i, i + 250));

export class Plot {
  constructor(title, width, height) {
    Object.assign(this, { width, height });
    this.svg = d3
      .create("svg")
      .attr("viewBox", `0 0 ${width} ${height}`)
      .attr("role", "img")
      .attr("aria-label", title);
    this.figure = element(
      width > HALF_WIDTH ? "figure.wide" : "figure",
      element("figcaption", named(title)),
      this.svg.node(),
    );
  }

  // A plot with a y axis, whose scales `x` and `y` are fitted to the room that its labels leave.
  static framed(title, x, y, xLabel) {
    const plot = new Plot(title, HALF_WIDTH, 240);
    const format = tickFormat(y, 5);
    const left = Math.max(28, widest(y.ticks(5).map(format))) + 10;
    x.range([left, plot.width - tickOverhang(x)]);
    y.range([plot.height - 42, 16]);
    plot.axis(
      d3
        .axisLeft(y)
        .ticks(5)
        .tickFormat(format)
        .tickSize(left - x.range()[1]),
      left,
      0,
    );
    plot.text(
      (left + x.range()[1]) / 2,
      plot.height - 9,
      shortened(xLabel, 400),
      "middle",
      "faint",
    );
    return plot;
  }

  axis(axis, x, y) {
    this.svg
      .append("g")
      .attr("class", "axis")
      .attr("transform", `translate(${x},${y})`)
      .call(axis.tickPadding(7));
  }

  // Its grid lines reach from `bottom` up to `top`. `isWhole` keeps ticks off fractions.
  xAxis(x, [bottom, top], isWhole = false) {
    const room = x.range()[1] - x.range()[0];
    const count = Math.max(2, room / Math.max(70, 1.8 * widest(x.ticks(5).map(tickFormat(x, 5)))));
    const ticks = x.ticks(count).filter((tick) => !isWhole || Number.isInteger(tick));
    const format = isWhole && ticks.length < x.ticks(count).length ? grouped : tickFormat(x, count);
    this.axis(
      d3
        .axisBottom(x)
        .tickValues(ticks)
        .tickFormat(format)
        .tickSize(bottom - top),
      0,
      top,
    );
  }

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

  fill(paths, colour, opacity = 1) {
    return this.svg
      .append("path")
      .attr("d", paths.join(""))
      .style("fill", colour)
      .attr("opacity", opacity);
  }

  stroke(paths, colour, width = 1.5, opacity = 1) {
    return this.fill(paths, "none", opacity)
      .style("stroke", colour)
      .attr("stroke-width", width)
      .attr("stroke-linejoin", "round");
  }

  // Each point is {x, estimate}, with x in the plot's units.
  intervals(points, y, colour) {
    const radius = points.length > 300 ? 1.6 : points.length > 40 ? 2.3 : 3.2;
    const tint = d3.interpolate(colour, "white")(points.length > 40 ? 0.65 : 0.3);
    // With many points, marks that fall on the same pixel are drawn once.
    const snap = points.length > 2000 ? Math.round : (place) => place;
    const marks = (mark) => [...new Set(points.map(({ x, estimate }) => mark(snap(x), estimate)))];
    const bars = marks((x, e) => `M${x},${snap(y(lowerEnd(e)))}V${snap(y(upperEnd(e)))}`);
    const dots = marks((x, e) => dot(x, snap(y(e.mean)), radius));
    for (const some of batches(bars)) this.stroke(some, tint, Math.max(1, radius / 2));
    for (const some of batches(dots)) this.fill(some, colour);
  }

  // A line through the means and a band through the intervals, both broken where undefined.
  band(points, y, colour) {
    const over = (shape) => shape.defined((p) => isDefined(p.estimate)).x((p) => p.x);
    const area = over(d3.area())
      .y0((p) => y(lowerEnd(p.estimate)))
      .y1((p) => y(upperEnd(p.estimate)));
    this.fill([area(points)], colour, 0.18);
    this.stroke([over(d3.line()).y((p) => y(p.estimate.mean))(points)], colour, 1.8).attr(
      "stroke-linecap",
      "round",
    );
  }

  ring(x, y) {
    this.stroke([dot(x, y, 7)], "var(--good)", 2);
  }

  // Adds a tooltip: the lines that `describe` gives for the point, {x, y}, nearest the pointer.
  explain(points, describe) {
    const [svg, tip] = [this.svg.node(), Object.assign(element("div.tip"), { hidden: true })];
    this.figure.append(tip);
    svg.onpointerleave = () => (tip.hidden = true);
    svg.onpointermove = ({ clientX, clientY }) => {
      const at = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());
      const distance = (point) => Math.hypot(point.x - at.x, point.y - at.y);
      const nearest = points.reduce((a, b) => (distance(b) < distance(a) ? b : a), points[0]);
      tip.hidden = !nearest || distance(nearest) > 60;
      if (tip.hidden) return;
      fill(
        tip,
        describe(nearest).map((line) => element("div", line)),
      );
      tip.style.left = `${Math.max(0, Math.min(clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
      tip.style.top = `${Math.min(clientY + 14, innerHeight - tip.offsetHeight)}px`;
    };
  }

  // Adds tooltips, and a ring around the winner, for points that are {x, scenario, estimate}.
  identify(points, y, winner) {
    const placed = points
      .filter((p) => isDefined(p.estimate))
      .map((p) => ({ y: y(p.estimate.mean), ...p }));
    for (const point of placed) if (point.scenario === winner) this.ring(point.x, point.y);
    this.explain(placed, ({ scenario, estimate }) => [scenario.name, estimate.text]);
  }
}

export const charts = (plots) =>
  element(
    "div.charts",
    plots.flat().map((plot) => plot?.figure),
  );
