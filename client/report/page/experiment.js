// What follows from a result's data: which metrics and scenarios matter, and how they form a grid.

import { tidy } from "./elements.js";

/** @import { Cell, Estimate, Metric, ReportOptions, ResultData, Scenario } from "./data.js" */
/** @typedef {{kind: string, name: string, levels: string[], stride: number}} Dimension */

const MOST_KEY_METRICS = 8;
const ENOUGH_METRICS = 4;

/**
 * @template {Estimate} Given
 * @param {Given | null | undefined} estimate @returns {estimate is Given & {mean: number}}
 */
export const isDefined = (estimate) => estimate?.mean !== undefined;
/** @param {{mean: number, half?: number}} estimate */
export const lowerEnd = ({ mean, half = 0 }) => mean - half;
/** @param {{mean: number, half?: number}} estimate */
export const upperEnd = ({ mean, half = 0 }) => mean + half;
/** @param {(Estimate | null | undefined)[]} estimates */
export const ends = (estimates) =>
  estimates.filter(isDefined).flatMap((estimate) => [lowerEnd(estimate), upperEnd(estimate)]);

/**
 * Which way it really differs from the first scenario, if it does.
 * @param {Cell | null} [cell]
 */
export function direction(cell) {
  if (!cell?.difference?.is_real) return undefined;
  return Number(cell.difference.mean) > 0 ? "higher" : "lower";
}

/** @param {Cell | null} [cell] */
export function differenceText(cell) {
  if (!isDefined(cell?.difference)) return "–";
  return { higher: "▲ ", lower: "▼ ", same: "" }[direction(cell) ?? "same"] + cell.difference.text;
}

/**
 * The metrics for the first screen: all that were asked for, and others if those are few.
 * Objects of a kind take turns, so that one resource is not shown in full and another not at all.
 * @param {Metric[]} headlines @param {Metric[]} asked
 */
function keyMetricsOf(headlines, asked) {
  if (asked.length >= ENOUGH_METRICS) return asked;
  const turnsTaken = new Map();
  /** @type {Map<string, Metric[]>} */
  const rounds = new Map();
  const others = headlines.filter((metric) => !asked.includes(metric));
  // That a model's own figure is 0 is an answer. That an object never had a queue seldom is.
  const isTelling = ({ source, cells }) =>
    /OUTPUT|TALLY|COUNTER/.test(source) || cells.some((cell) => cell?.mean);
  for (const metric of others.filter((metric) => metric === headlines[0] || isTelling(metric))) {
    const turn = turnsTaken.get(metric.owner) ?? 0;
    turnsTaken.set(metric.owner, turn + 1);
    const round = `${metric.source} ${turn}`;
    if (!rounds.get(round)?.push(metric)) rounds.set(round, [metric]);
  }
  const chosen = [...asked];
  for (const round of rounds.values()) {
    const room = Math.max(0, MOST_KEY_METRICS - chosen.length);
    if (round.length > room && chosen.length >= ENOUGH_METRICS) break;
    chosen.push(...round.slice(0, room));
  }
  return chosen;
}

export class Experiment {
  /** @param {ResultData} data @param {ReportOptions} options */
  constructor(data, options) {
    this.data = data;
    this.options = options;
    this.spec = { scenarios: [], sweep: {}, ...(data.provenance.spec ?? options.spec) };
    this.metrics = data.metrics;
    this.scenarios = data.scenarios.map((scenario, index) => ({ ...scenario, index }));
    this.first = this.scenarios[0];
    /** @type {Scenario | undefined} */
    this.winner = this.scenarios[data.selection?.winner ?? -1];
    this.hasIntervals = this.metrics.some(({ cells }) =>
      cells.some((cell) => cell?.half !== undefined),
    );

    const defined = this.metrics.filter((metric) => metric.cells.some(isDefined));
    // A tally is kept for what it observes, and seldom for how often.
    const isTallyCount = ({ source, name }) => /TALLY/.test(source) && name.endsWith(".count");
    const marked = defined
      .filter((metric) => metric.is_headline)
      .sort((a, b) => Number(isTallyCount(a)) - Number(isTallyCount(b)));
    // A snapshot is written without its spec, so its metrics are not yet in the spec's order.
    /** @type {Metric[]} */
    const leading = (this.spec.leading_metrics ?? []).flatMap(
      (name) => this.metricNamed(name) ?? [],
    );
    this.asked = [...new Set([...leading, ...this.metrics.filter((metric) => metric.is_named)])];
    const candidates = new Set([...this.asked, ...(marked.length > 0 ? marked : defined)]);
    /** The metrics that could open the page. Each has a value somewhere. */
    this.headlines = [...candidates].filter((metric) => metric.cells.some(isDefined));
    this.keyMetrics = keyMetricsOf(this.headlines, this.asked);
  }

  /** @param {string} [name] */
  metricNamed(name) {
    return this.metrics.find((metric) => metric.name === name);
  }

  /**
   * The name of the colour for a cell's difference. Only a selection says which way is good.
   * @param {Metric} metric @param {Cell | null} [cell]
   */
  toneOf({ name }, cell) {
    const { selection } = this.data;
    if (!direction(cell)) return "faint";
    if (name !== selection?.metric) return "ink";
    return (direction(cell) === "higher") === Boolean(selection.maximize) ? "good" : "bad";
  }

  /**
   * The scenarios in which it is defined, from the lowest mean to the highest.
   * @param {Metric} metric
   */
  ranked({ cells }) {
    return this.scenarios
      .filter(({ index }) => isDefined(cells[index]))
      .sort((a, b) => d3.ascending(cells[a.index]?.mean, cells[b.index]?.mean));
  }

  // The scenarios to show when only a few fit: the first, the winner, and the extremes.
  notable(most) {
    if (this.scenarios.length <= most) return this.scenarios;
    const ranked = this.headlines.length > 0 ? this.ranked(this.headlines[0]) : [];
    const picks = [this.first, this.winner, ranked[0], ranked.at(-1)];
    return [...new Set(picks)].filter((pick) => pick !== undefined).slice(0, most);
  }

  /** @param {Scenario} scenario @param {string} parameter */
  setting(scenario, parameter) {
    const text = scenario.settings[this.data.varied.indexOf(parameter)];
    return /^-?\d+\.\d{13,}$/.test(text) ? tidy(Number(text)) : text;
  }

  /** @param {string} name */
  isSampled(name) {
    const matches = (pattern) => {
      const [head, ...rest] = pattern.split("[*]");
      return rest.length === 0
        ? name === head
        : name.startsWith(`${head}[`) && name.endsWith(`]${rest.at(-1)}`);
    };
    return Object.keys(this.spec.sample.ranges).some(matches);
  }

  /** @param {string} swept @returns {number} */
  levelCount(swept) {
    const listed = this.spec.subject_to?.length ? undefined : this.spec.sweep[swept].length;
    return listed ?? new Set(this.scenarios.map((s) => this.setting(s, swept))).size;
  }

  isHoled() {
    const { scenarios: alternatives, sweep, sample, subject_to: constraints = [] } = this.spec;
    const swept = this.data.varied.filter((name) => Object.hasOwn(sweep, name));
    const cells = swept.reduce(
      (product, name) => product * this.levelCount(name),
      alternatives.length || 1,
    );
    return constraints.length > 0 && (sample ? cells > 1 : cells !== this.scenarios.length);
  }

  // The scenarios are a grid: named alternatives vary slowest, then each swept parameter, then the
  // sample's points. Gives the dimensions that have several `levels`; a scenario's level is
  // floor(index / stride) % levels.length.
  dimensions() {
    // Constraints leave holes in the grid, which only a lone sweep or sample can bear.
    if (this.scenarios.length < 2 || this.data.search || this.isHoled()) return [];
    /** @type {Dimension[]} */
    const dimensions = [];
    let stride = this.scenarios.length;
    const add = (kind, name, size, levelAt) => {
      if (size < 2) return;
      stride /= size;
      const levels = d3.range(size).map((level) => levelAt(level, this.scenarios[level * stride]));
      dimensions.push({ kind, name, levels, stride });
    };
    const { scenarios: alternatives, sweep, sample } = this.spec;
    add("named", "scenario", alternatives.length, (level) => alternatives[level].name);
    for (const name of this.data.varied.filter((name) => Object.hasOwn(sweep, name))) {
      const size = this.levelCount(name);
      add("sweep", name, size, (_, scenario) => this.setting(scenario, name));
    }
    // A sample drops repeated points.
    add("sample", "point", sample ? stride : 1, String);
    return dimensions;
  }
}
