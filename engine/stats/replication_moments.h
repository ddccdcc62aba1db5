// Mergeable statistics across replications, from which confidence intervals are built.

#ifndef MANYRUN_ENGINE_STATS_REPLICATION_MOMENTS_H_
#define MANYRUN_ENGINE_STATS_REPLICATION_MOMENTS_H_

#include <cstddef>
#include <span>
#include <vector>

#include "engine/stats/estimate.h"
#include "engine/stats/moments.h"

namespace manyrun {

// The moments of each of several quantities over consecutive replications. A plain value.
class ReplicationMoments {
 public:
  ReplicationMoments() = default;

  // If `antithetic`, replications 2k and 2k + 1 are a pair, and only pairs are independent.
  ReplicationMoments(size_t quantities, bool antithetic);

  // Appends the next quantity, given its value in each replication (NaN where undefined). The first
  // value must be that of an even-numbered replication.
  void Append(std::span<const double> values);

  // Merges in the replications that come before these. `earlier` must be empty, or have the same
  // quantities.
  void Prepend(const ReplicationMoments& earlier);

  size_t size() const { return all_.size(); }

  // Fills in everything but the half-width, which depends on the confidence level.
  Estimate Get(size_t quantity) const;

 private:
  struct Pairs {
    SkewMoments whole;   // The means of the pairs that have both values.
    SkewMoments broken;  // The values that have no partner.
  };

  bool antithetic_ = false;
  std::vector<SkewMoments> all_;
  std::vector<Pairs> pairs_;  // Empty unless antithetic.
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STATS_REPLICATION_MOMENTS_H_
