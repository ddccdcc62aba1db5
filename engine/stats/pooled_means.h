// Means over the observations of all replications, in which a busy replication counts for more than
// a quiet one. jackknife.h explains the groups.

#ifndef MANYRUN_ENGINE_STATS_POOLED_MEANS_H_
#define MANYRUN_ENGINE_STATS_POOLED_MEANS_H_

#include <cmath>
#include <cstddef>
#include <vector>

#include "engine/stats/jackknife.h"

namespace manyrun {

// For each of several quantities, the mean of all its observations in all replications, worked out
// from each replication's mean and count. A plain value.
class PooledMeans {
 public:
  explicit PooledMeans(size_t quantities) : quantities_(quantities) {}

  // Makes room for this many groups. Call it before adding to any of them.
  void Reserve(size_t groups) {
    if (sums_.size() < groups * quantities_) sums_.resize(groups * quantities_);
  }

  // A replication whose mean is NaN is left out.
  void Add(size_t quantity, size_t group, double mean, double count) {
    if (std::isnan(mean)) return;
    Sums& sums = sums_[group * quantities_ + quantity];
    sums.total += mean * count;
    sums.count += count;
  }

  Jackknife Get(size_t quantity) const;

  static constexpr size_t kBytesPerGroup = 2 * sizeof(double);

 private:
  struct Sums {
    double total = 0;
    double count = 0;
  };

  size_t quantities_;
  std::vector<Sums> sums_;  // Indexed by group * quantities_ + quantity.
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STATS_POOLED_MEANS_H_
