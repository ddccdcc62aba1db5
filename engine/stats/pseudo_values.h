// A pooled figure has no value in one replication. These functions give each replication one all
// the same: the figure plus that replication's influence on it. The values average to the figure,
// and vary as a metric would that had the same standard error. All are NaN if nothing was observed.

#ifndef MANYRUN_ENGINE_STATS_PSEUDO_VALUES_H_
#define MANYRUN_ENGINE_STATS_PSEUDO_VALUES_H_

#include <span>
#include <vector>

#include "engine/stats/weighted_sample.h"

namespace manyrun {

// From each replication's own mean, and the count behind it.
std::vector<double> PseudoValuesOfMean(std::span<const double> means,
                                       std::span<const double> counts);

// From each replication's observations. `share` lies in (0, 1).
std::vector<double> PseudoValuesOfQuantile(std::span<const WeightedSample> samples, double share);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STATS_PSEUDO_VALUES_H_
