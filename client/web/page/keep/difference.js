// What two separate experiments can show about the difference in a metric.
//
// Within one experiment the server pairs replications. Across two, there is only each mean's
// interval. With different seeds the means are independent, and their half-widths add in
// quadrature, which covers at least the stated level whatever the variances (Banerjee, 1961). With
// one seed they are correlated, by an unknown amount and sign, and so the half-widths simply add.

/** @typedef {{result: any, scenario: any}} Side A Result, and one of its scenarios. */

const seedOf = ({ provenance }) => String(provenance.spec.seed ?? 1);

/** @type {(a: Side, b: Side) => boolean} */
export const shareSeed = (a, b) => seedOf(a.result) === seedOf(b.result);

/**
 * Why no difference between these can be given, if so.
 * @type {(a: Side, b: Side) => string | undefined}
 */
export function obstacleTo(a, b) {
  const results = [a.result, b.result];
  if (results.some(({ state }) => state !== "DONE")) {
    return "One of them has not run to its end, so its figures may be biased by where it stopped.";
  }
  if (results.some(({ provenance }) => provenance.spec.select)) {
    return (
      "One of them selected its best scenario as it ran, which flatters the winner and " +
      "understates the rest. Run that scenario again by itself to compare it."
    );
  }
  if (a.result.clock?.unit !== b.result.clock?.unit) {
    return "Their models do not state the same unit of time.";
  }
}

const isDoubtful = ({ doubt }) => Boolean(doubt) && doubt !== "DOUBT_UNSPECIFIED";

/** Whether a metric is undefined in some replications, so that its mean is of the others only. */
const isPartial = (metric, { scenario }) => !metric.pooled && metric.n < scenario.replications;

/**
 * B's metric minus A's, or the `reason` why there is no such figure.
 * @param {Side} a
 * @param {Side} b
 * @returns {{mean: number, half: number, isReal: boolean} | {reason: string}}
 */
export function differenceOf(ofA, ofB, a, b) {
  const both = [ofA, ofB];
  if (!both.every((metric) => Number.isFinite(metric?.mean))) return { reason: "Only in one" };
  if (!both.every(({ half_width: half }) => Number.isFinite(half))) {
    return { reason: "Too few replications" };
  }
  if (both.some((metric) => isDoubtful(metric) || metric.chance_bound !== undefined)) {
    return { reason: "An interval is in doubt" };
  }
  if (isPartial(ofA, a) || isPartial(ofB, b)) return { reason: "Not always defined" };
  const mean = ofB.mean - ofA.mean;
  const halves = both.map((metric) => metric.half_width);
  const half = shareSeed(a, b) ? halves[0] + halves[1] : Math.hypot(...halves);
  // Two constants may differ by no more than the rounding of their sums.
  const rounding = 1e-12 * Math.max(Math.abs(ofA.mean), Math.abs(ofB.mean));
  return {
    mean: Math.abs(mean) > rounding ? mean : 0,
    half,
    isReal: Math.abs(mean) > half + rounding,
  };
}

/** "+3.80 ± 0.54": both to the half-width's second significant digit, as in the report. */
export function differenceText({ mean, half }) {
  const signed = (size) => (Number(size) === 0 ? "" : mean > 0 ? "+" : "-") + size;
  if (half <= 1e-12 * Math.abs(mean)) return signed(Number(Math.abs(mean).toPrecision(6)));
  const decimals = Math.min(20, Math.max(0, 1 - Math.floor(Math.log10(half))));
  return `${signed(Math.abs(mean).toFixed(decimals))} ± ${half.toFixed(decimals)}`;
}
