#ifndef MANYRUN_ENGINE_STATS_SAMPLES_H_
#define MANYRUN_ENGINE_STATS_SAMPLES_H_

#include <cstddef>
#include <span>
#include <vector>

#include "engine/stats/estimate.h"
#include "engine/stats/moments.h"

namespace manyrun {

// What a run of consecutive replications says about each of several quantities. A plain value.
class Samples {
 public:
  Samples() = default;

  // If `antithetic`, replications 2k and 2k + 1 are a pair, and only pairs are independent.
  Samples(size_t quantities, bool antithetic);

  // Appends the next quantity, given its value in each replication (NaN where undefined). The
  // first is of an even replication.
  void Append(std::span<const double> values);

  // Takes in the replications before these. `earlier` is empty, or has the same quantities.
  void Prepend(const Samples& earlier);

  size_t size() const { return all_.size(); }

  // All but the half-width, which depends on the confidence.
  Estimate Get(size_t quantity) const;

 private:
  struct Pairs {
    SkewMoments whole;   // The means of the pairs that have both values.
    SkewMoments broken;  // The values that have no partner.
  };

  bool antithetic_ = false;
  std::vector<SkewMoments> all_;
  std::vector<Pairs> pairs_;  // If antithetic.
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STATS_SAMPLES_H_
