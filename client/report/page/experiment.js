// The data that report.cc writes, and what follows from it.
//
// A metric has a cell for each scenario, null where the scenario lacks it. A cell, and its
// `difference` from the first scenario, is an estimate: `text`, with `mean` and `half` (the
// interval's half-width) where they are finite. The page computes and rounds no statistics itself.

export const isDefined = (estimate) => estimate?.mean !== undefined;
export const lowerEnd = (estimate) => estimate.mean - (estimate.half ?? 0);
export const upperEnd = (estimate) => estimate.mean + (estimate.half ?? 0);
export const ends = (estimates) =>
  estimates.filter(isDefined).flatMap((e) => [lowerEnd(e), upperEnd(e)]);

// "higher" or "lower" if a cell really differs from the first scenario's.
export function direction(cell) {
  return cell?.difference?.is_real ? (cell.difference.mean > 0 ? "higher" : "lower") : undefined;
}

export function differenceText(cell) {
  if (!isDefined(cell?.difference)) return "–";
  const mark = { higher: "▲ ", lower: "▼ " }[direction(cell)] ?? "";
  return mark + cell.difference.text;
}

export class Experiment {
  constructor(data) {
    Object.assign(this, data);
    this.spec = this.provenance.spec ?? { scenarios: [], sweep: {} };
    for (const [index, scenario] of this.scenarios.entries()) scenario.index = index;
    this.first = this.scenarios[0];
    this.winner = this.scenarios[this.selection?.winner];
    const defined = this.metrics.filter((metric) => metric.cells.some(isDefined));
    const headlines = defined.filter((metric) => metric.is_headline);
    this.headlines = headlines.length > 0 ? headlines : defined;
  }

  // The scenarios in which a metric is defined, from the lowest mean to the highest.
  ranked({ cells }) {
    return this.scenarios
      .filter(({ index }) => isDefined(cells[index]))
      .sort((a, b) => cells[a.index].mean - cells[b.index].mean);
  }

  // The scenarios to show when only a few fit: the first, the winner, and the extremes.
  notable(most) {
    if (this.scenarios.length <= most) return this.scenarios;
    const ranked = this.headlines.length > 0 ? this.ranked(this.headlines[0]) : [];
    const picks = [this.first, this.winner, ranked[0], ranked.at(-1)].filter(Boolean);
    return [...new Set(picks)].slice(0, most);
  }

  setting(scenario, parameter) {
    return scenario.settings[this.varied.indexOf(parameter)];
  }

  isSampled(name) {
    const matches = (pattern) => {
      const [head, ...rest] = pattern.split("[*]");
      return rest.length === 0
        ? name === head
        : name.startsWith(`${head}[`) && name.endsWith(`]${rest.at(-1)}`);
    };
    return Object.keys(this.spec.sample.ranges).some(matches);
  }

  levelCount(swept) {
    const listed = this.spec.subject_to?.length ? undefined : this.spec.sweep[swept].length;
    return listed ?? new Set(this.scenarios.map((s) => this.setting(s, swept))).size;
  }

  isHoled() {
    const { scenarios: alternatives, sweep, sample, subject_to: constraints = [] } = this.spec;
    const swept = this.varied.filter((name) => Object.hasOwn(sweep, name));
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
    if (this.isHoled()) return [];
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
    for (const name of this.varied.filter((name) => Object.hasOwn(sweep, name))) {
      const size = this.levelCount(name);
      add("sweep", name, size, (_, scenario) => this.setting(scenario, name));
    }
    // A sample drops repeated points.
    add("sample", "point", sample ? stride : 1, String);
    return dimensions;
  }
}
