// Quantiles over the observations of all replications, with confidence intervals.

#ifndef MANYRUN_ENGINE_STATS_POOLED_QUANTILES_H_
#define MANYRUN_ENGINE_STATS_POOLED_QUANTILES_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/stats/jackknife.h"
#include "engine/stats/student_t.h"
#include "engine/stats/weighted_sample.h"

namespace manyrun {

// The observations of all replications, by group (see jackknife.h), in bounded memory. A plain
// value. What it holds depends on the order of the replications.
//
// It keeps the values themselves while they fit. After that it counts them in buckets that share
// their leading bits, and drops bits whenever too many buckets are in use.
class PooledObservations {
 public:
  static constexpr size_t kGroups = 32;
  static constexpr size_t kFewestBuckets = 32;
  static constexpr size_t kBytesPerBucket = 320;

  explicit PooledObservations(size_t max_buckets) : max_buckets_(max_buckets) {}

  void Add(size_t group, const WeightedSample& sample);

 private:
  friend class PooledQuantiles;

  // A summary of the observations in one interval of values.
  struct Range {
    void Merge(const Range& other);

    double min = std::numeric_limits<double>::infinity();
    double max = -std::numeric_limits<double>::infinity();
    double sum = 0;
    int64_t count = 0;
  };
  struct Bucket {
    Range range;
    std::array<int64_t, kGroups> counts = {};
  };
  struct Kept {
    WeightedValue observation;
    size_t group;
  };

  void Count(size_t group, WeightedValue observation);
  Bucket& BucketOf(double value);
  void Coarsen();

  size_t max_buckets_;
  std::vector<Kept> kept_;  // The exact values, until they no longer fit.
  std::vector<Bucket> buckets_;
  absl::flat_hash_map<uint64_t, uint32_t> bucket_of_key_;
  int dropped_bits_ = 0;
};

// Computes quantiles of pooled observations, with Woodruff's intervals (1952): the confidence
// interval for the share of observations below the quantile is mapped back to values.
class PooledQuantiles {
 public:
  // `observations` must outlive this object, and must not change meanwhile.
  explicit PooledQuantiles(const PooledObservations& observations);

  // The smallest value with `share` of the observations at or below it. The influences are scaled
  // so that their interval, at the level of `t`, contains Woodruff's.
  Jackknife Get(double share, StudentT& t) const;

 private:
  using GroupCounts = std::array<double, PooledObservations::kGroups>;

  // One bucket, or one run of equal exact values.
  struct Cell : PooledObservations::Range {
    int64_t before = 0;  // The observations in lower cells.
    size_t source = 0;   // The bucket's index, or that of the first value in `kept_`.
  };

  size_t CellOf(int64_t rank) const;
  bool IsLumpy(size_t cell) const;
  double Interpolate(int64_t rank) const;
  void AddCounts(size_t cell, double fraction, GroupCounts& counts) const;
  Jackknife ShareBelow(int64_t rank) const;
  double LargestStep(size_t first, size_t last) const;

  const PooledObservations& observations_;
  std::vector<PooledObservations::Kept> kept_;  // Ascending.
  std::vector<Cell> cells_;                     // Ascending.
  int64_t count_ = 0;
  GroupCounts group_counts_ = {};
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STATS_POOLED_QUANTILES_H_
