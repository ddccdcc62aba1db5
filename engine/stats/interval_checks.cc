#include "engine/stats/interval_checks.h"

#include <algorithm>
#include <cmath>

#include "engine/stats/student_t.h"

namespace manyrun {
namespace {

// A 95% t interval loses about 0.22 * skewness^2 / n of its coverage. So at 15 observations per
// unit of squared skewness it has lost 1.5 percentage points. Cochran's rule asks for 25.
constexpr double kScantPerSquaredSkewness = 15;
constexpr double kCochranPerSquaredSkewness = 25;
// With this many, a sample from a long-tailed distribution is seldom mistaken for a short-tailed
// one.
constexpr double kAmplePerSquaredSkewness = 100;

// The skewness of a long-tailed sample grows with its size, so it says little about how many
// observations are needed. All such samples get the same large count, so that stopping cannot
// favour those that happened to miss the tail.
constexpr double kSkewnessOfLongTail = 3.5;
constexpr double kAmpleForLongTail = 4000;

// For each time that control variates divide the variance.
constexpr double kAmplePerGain = 100;

}  // namespace

bool IsTooSkewed(const Estimate& estimate) {
  const double n = estimate.observations;
  const double squared = estimate.skewness * estimate.skewness;
  // Small samples from a normal distribution also look skewed. This is the variance of their
  // skewness.
  const double by_chance = 6 * (n - 2) / ((n + 1) * (n + 3));
  return n > 2 && n < kScantPerSquaredSkewness * squared && squared > 9 * by_chance;
}

double AmpleObservations(const Estimate& estimate) {
  if (estimate.min == estimate.max) return kFewestEqualObservations;
  const double seen = std::abs(estimate.skewness);
  // Values of one sign that vary much must have a tail, even if it has not shown yet. A gamma's
  // skewness is twice its coefficient of variation.
  const bool has_one_sign = estimate.min >= 0 || estimate.max <= 0;
  const double implied = has_one_sign ? 2 * estimate.sd / std::abs(PlainMean(estimate)) : 0;
  const double skewness = std::max(seen, implied);
  if (skewness > kSkewnessOfLongTail) {
    return std::max(kAmpleForLongTail, kCochranPerSquaredSkewness * seen * seen);
  }
  const double ample =
      std::max<double>(kFewestObservations, kAmplePerSquaredSkewness * skewness * skewness);
  if (std::isnan(estimate.raw_mean)) return ample;
  // Control variates gain most in a sample that has missed a tail or a rare jump, so stopping on
  // them needs more: a fit that leaves nearly nothing is treated as values that are all equal.
  const double ratio = estimate.raw_standard_error / estimate.standard_error;
  return std::max({ample, kCochranPerSquaredSkewness * seen * seen * seen * seen,
                   std::min<double>(kFewestEqualObservations, kAmplePerGain * ratio * ratio)});
}

double UnseenChanceBound(int64_t observations, double confidence) {
  return PortableResult(
      -std::expm1(std::log1p(-static_cast<long double>(confidence)) / observations));
}

}  // namespace manyrun
