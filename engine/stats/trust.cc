#include "engine/stats/trust.h"

#include <algorithm>
#include <cmath>

#include "engine/stats/student_t.h"

namespace manyrun {
namespace {

// A 95% t interval loses about 0.22 * skewness^2 / n of its coverage. So 15 observations for each
// unit of squared skewness mark a loss of a point and a half, and Cochran's rule asks for 25.
constexpr double kScantPerSquaredSkewness = 15;
constexpr double kCochranPerSquaredSkewness = 25;
// Enough that a sample of a long tail seldom passes for one of a short tail.
constexpr double kAmplePerSquaredSkewness = 100;

// A sample of a long tail grows more skewed as it grows, so its skewness says little about how many
// are needed. All such samples get the same large count, which leaves no luck to select.
constexpr double kSkewnessOfLongTail = 3.5;
constexpr double kAmpleForLongTail = 4000;

}  // namespace

bool IsTooSkewed(const Estimate& estimate) {
  const double n = estimate.observations;
  const double squared = estimate.skewness * estimate.skewness;
  // Small samples of a normal look skewed too. This is the variance of their skewness.
  const double by_chance = 6 * (n - 2) / ((n + 1) * (n + 3));
  return n > 2 && n < kScantPerSquaredSkewness * squared && squared > 9 * by_chance;
}

double AmpleObservations(const Estimate& estimate) {
  if (estimate.min == estimate.max) return kFewestEqualObservations;
  const double seen = std::abs(estimate.skewness);
  // Values of one sign that vary much must have a tail, even if it has not shown yet. A gamma's
  // skewness is twice its coefficient of variation.
  const bool has_one_sign = estimate.min >= 0 || estimate.max <= 0;
  const double implied = has_one_sign ? 2 * estimate.sd / std::abs(estimate.mean) : 0;
  const double skewness = std::max(seen, implied);
  if (skewness > kSkewnessOfLongTail) {
    return std::max(kAmpleForLongTail, kCochranPerSquaredSkewness * seen * seen);
  }
  return std::max<double>(kFewestObservations, kAmplePerSquaredSkewness * skewness * skewness);
}

double UnseenChanceBound(int64_t observations, double confidence) {
  return PortableResult(
      -std::expm1(std::log1p(-static_cast<long double>(confidence)) / observations));
}

}  // namespace manyrun
