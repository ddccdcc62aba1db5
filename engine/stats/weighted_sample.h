#ifndef MANYRUN_ENGINE_STATS_WEIGHTED_SAMPLE_H_
#define MANYRUN_ENGINE_STATS_WEIGHTED_SAMPLE_H_

#include <cstdint>
#include <vector>

namespace manyrun {

// An observation that stands for `weight` of them.
struct WeightedValue {
  double value = 0;  // Not NaN.
  int64_t weight = 1;

  bool operator==(const WeightedValue&) const = default;
};

using WeightedSample = std::vector<WeightedValue>;

int64_t TotalWeight(const WeightedSample& sample);

// Cuts a large sample of total weight N to about 4 sqrt(N) values, so that it is cheap to store and
// send. The values are put in order and split into strata, narrowest in the tails, and the one at
// `offset` (from 0 up to 1) in each stratum stands for it.
//
// Over evenly spread offsets, the weight below any value is right on average. Its noise is about a
// third of that which N independent observations have anyway.
WeightedSample Thin(const WeightedSample& sample, double offset);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STATS_WEIGHTED_SAMPLE_H_
