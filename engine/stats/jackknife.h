// The grouped jackknife, which gives intervals for figures that pool the observations of all
// replications.
//
// Observations within a replication are correlated, but replications are independent. So
// replications are assigned to a bounded number of groups, and a figure's standard error is
// estimated from how it moves when each group in turn is left out. Every scenario assigns its
// replications in the same way, so common random numbers cancel in a difference, group by group.

#ifndef MANYRUN_ENGINE_STATS_JACKKNIFE_H_
#define MANYRUN_ENGINE_STATS_JACKKNIFE_H_

#include <cstdint>
#include <vector>

#include "engine/stats/estimate.h"

namespace manyrun {

// A pooled figure, and each group's influence on it. A plain value.
struct Jackknife {
  // Appends the next group of a ratio estimate. `value` must already be the sum of all the groups'
  // totals divided by `all_counts`, which is the sum of their counts.
  void AddRatioGroup(double total, double count, double all_counts);

  // Turns the estimate of the underlying metric into that of the pooled figure, by replacing its
  // mean, standard error, skewness and groups.
  void Summarize(Estimate& estimate) const;

  // The standard error of `value`. NaN with fewer than two groups.
  double StandardError() const;

  double value = kUndefined;
  // For each group, how far `value` falls when the group is left out. NaN if it has no data.
  std::vector<double> influences;
  int64_t groups = 0;  // The number of groups that have data.
  // A quantile moves in steps, which influences do not show. This is the largest step nearby.
  double step = 0;
  bool has_few_beyond = false;  // For a quantile: too few observations lie on one side of it.
};

// The paired difference of two scenarios' figures.
Jackknife operator-(const Jackknife& a, const Jackknife& b);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STATS_JACKKNIFE_H_
