// Checks on whether a confidence interval covers as often as it claims. docs/statistics.md gives
// the reasons and the measurements.

#ifndef MANYRUN_ENGINE_STATS_INTERVAL_CHECKS_H_
#define MANYRUN_ENGINE_STATS_INTERVAL_CHECKS_H_

#include <cmath>
#include <cstdint>

#include "engine/stats/estimate.h"

namespace manyrun {

// Why an interval may miss the truth more often than it claims.
enum class Doubt : uint8_t {
  kNone,
  kSkewed,     // A few replications give much of the total.
  kUnvaried,   // All gave nearly the same value, and they are too few to rule out a rare jump.
  kFewBeyond,  // Too few observations lie beyond a quantile.
};

// The average of the values, whether or not control variates have adjusted `mean`.
template <typename Statistic>
double PlainMean(const Statistic& statistic) {
  return std::isnan(statistic.raw_mean) ? statistic.mean : statistic.raw_mean;
}

// Whether the values are so skewed that their t interval covers noticeably less than it claims.
bool IsTooSkewed(const Estimate& estimate);

// How many observations a sequential rule needs before it may stop on values like these. That is
// well past the point where IsTooSkewed turns false: a sample that has missed its tail looks less
// skewed than it is, so stopping at that point would select the samples whose intervals miss.
double AmpleObservations(const Estimate& estimate);

// Whether common random numbers have cancelled nearly all of a figure's noise in a difference. Like
// a constant, such a difference says nothing about the rare jumps that it may have.
inline bool IsNearlyConstant(double sd_of_difference, double sd_of_figure) {
  return sd_of_difference < 0.01 * sd_of_figure;
}

// Whether one more observation could undo a mean difference of `lead`, if it were a few times the
// largest value seen.
inline bool IsNarrowLead(double lead, int64_t observations, double largest_value) {
  return static_cast<double>(observations) * lead < 5 * largest_value;
}

// The upper confidence bound on the probability of an event that occurred in none of
// `observations`.
double UnseenChanceBound(int64_t observations, double confidence);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STATS_INTERVAL_CHECKS_H_
