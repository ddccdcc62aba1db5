// Intervals for figures that pool the observations of all replications.
//
// Observations within a replication depend on each other, but replications do not. So replications
// are dealt into a bounded number of groups, and the error of a figure is judged by how it moves
// when each group in turn is left out. Scenarios deal theirs alike, so common random numbers cancel
// in a difference, group by group.

#ifndef MANYRUN_ENGINE_STATS_JACKKNIFE_H_
#define MANYRUN_ENGINE_STATS_JACKKNIFE_H_

#include <cstdint>
#include <vector>

#include "engine/stats/estimate.h"

namespace manyrun {

struct Jackknife {
  // Adds the next group, where `value` is the sum of the groups' totals over `all_counts`, the sum
  // of their counts.
  void AddRatioGroup(double total, double count, double all_counts);

  // Turns the estimate of the metric that it pools into its own: sets the mean, the standard error,
  // the skewness and the groups.
  void Summarize(Estimate& estimate) const;

  // Of the value. NaN with fewer than two groups.
  double StandardError() const;

  double value = kUndefined;
  // For each group, how far the value falls without it. NaN for one that has no data.
  std::vector<double> influences;
  int64_t groups = 0;  // That have data.
  // A quantile moves in steps, which influences do not show. This is the largest step nearby.
  double step = 0;
  bool has_few_beyond = false;  // Of a quantile: too few observations lie on one side of it.
};

Jackknife operator-(const Jackknife& a, const Jackknife& b);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STATS_JACKKNIFE_H_
