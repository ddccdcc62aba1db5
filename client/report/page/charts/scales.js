// Linear scales, and the labels of their ticks.

import { widest } from "./labels.js";

/** @typedef {Untyped} Scale A scale of D3. */

/**
 * Covers the values, even if there are none or they are all equal.
 * @param {number[]} values @returns {Scale}
 */
export function scaleOver(values, range = [0, 1]) {
  const [low = 0, high = 1] = d3.extent(values);
  const padding = low === high ? Math.abs(low) / 10 || 1 : 0;
  return d3
    .scaleLinear()
    .domain([low - padding, high + padding])
    .range(range);
}

/**
 * Like scaleOver, with some padding at each end.
 * @param {number[]} values @param {number[]} [range]
 */
export function paddedScale(values, range) {
  const scale = scaleOver(values);
  return scaleOver([scale.invert(-0.05), scale.invert(1.05)], range);
}

/** @param {Scale} scale @param {number} count @returns {(tick: number) => string} */
export function tickFormat(scale, count) {
  const size = d3.max(scale.domain(), Math.abs);
  return size >= 1e9 || size < 1e-4 ? d3.format(".6~g") : scale.tickFormat(count);
}

/** @param {Scale} scale */
export const widestTick = (scale) => widest(scale.ticks(5).map(tickFormat(scale, 5)));

/**
 * How far the label of a tick at the end of an x axis may reach past it.
 * @param {Scale} x
 */
export const tickOverhang = (x) => widestTick(x) / 2 + 8;

/**
 * A parameter's levels in order along an axis. Lists and infinities have no place on a number line,
 * so they are spaced evenly.
 * @param {{levels: string[]}} dimension
 */
export function sweepAxis({ levels }) {
  const numbers = levels.map(Number);
  const isNumeric = numbers.every(Number.isFinite);
  const order = [...levels.keys()];
  if (isNumeric) order.sort((a, b) => numbers[a] - numbers[b]);
  const extent = isNumeric ? numbers : [-0.4, levels.length - 0.6];
  return { isNumeric, order, extent, values: isNumeric ? numbers : order };
}
