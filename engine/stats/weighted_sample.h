// The form in which a replication passes on a tally's observations, for pooled quantiles.

#ifndef MANYRUN_ENGINE_STATS_WEIGHTED_SAMPLE_H_
#define MANYRUN_ENGINE_STATS_WEIGHTED_SAMPLE_H_

#include <cstdint>
#include <vector>

namespace manyrun {

// A value that represents `weight` observations.
struct WeightedValue {
  double value = 0;  // Not NaN.
  int64_t weight = 1;

  bool operator==(const WeightedValue&) const = default;
};

using WeightedSample = std::vector<WeightedValue>;

int64_t TotalWeight(const WeightedSample& sample);

// Reduces a large sample of total weight N to about 4 sqrt(N) values, so that it is cheap to store
// and send. The values are ordered and split into strata, which are narrowest in the tails. Each
// stratum is represented by the value at `offset` within it, where 0 <= offset < 1.
//
// Averaged over evenly spread offsets, the weight below any value is unbiased. The added noise is
// about a third of the sampling noise of N independent observations.
WeightedSample Thin(const WeightedSample& sample, double offset);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STATS_WEIGHTED_SAMPLE_H_
