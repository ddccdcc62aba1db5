// The quantiles of a tally within one replication.

#ifndef MANYRUN_ENGINE_STATS_QUANTILE_SKETCH_H_
#define MANYRUN_ENGINE_STATS_QUANTILE_SKETCH_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "engine/stats/weighted_sample.h"

namespace manyrun {

// Quantiles of a stream of numbers: exact for fewer than kBatchSize, and within 0.4% for more. A
// plain value, with no locking.
//
// Numbers are first appended to a buffer, the batch, which is all that a short replication needs. A
// full batch is moved into a log-linear histogram. Each power of two (octave) that occurs gets a
// page of 256 buckets (6 kB), so memory depends on the range of the numbers and not on their count.
class QuantileSketch {
 public:
  static constexpr size_t kBatchSize = 1024;

  QuantileSketch() {}  // NOLINT(modernize-use-equals-default): that would zero the batch.

  // `x` may be infinite, but not NaN.
  void Add(double x) {
    batch_[batched_++] = x;
    if (batched_ == kBatchSize) MoveBatchToBuckets();
  }

  void Clear();

  // Visits each share with the smallest number that has that share of them at or below it, or with
  // another that was added and is within 0.4% of that. So whole numbers up to 512 are exact. The
  // quantile is NaN if there are no numbers.
  void ForEachQuantile(std::span<const double> shares,
                       absl::FunctionRef<void(double share, double quantile)> visit);

  // The numbers that were added. Once a batch has filled, each bucket is represented by one of its
  // members, weighted by its count.
  WeightedSample Contents();

  size_t memory_bytes() const {
    return sizeof(*this) + pages_.capacity() * sizeof(Page) +
           page_of_.capacity() * sizeof(uint16_t);
  }

 private:
  static constexpr int kDroppedBits = 44;
  static constexpr size_t kBuckets = size_t{1} << (52 - kDroppedBits);
  static constexpr size_t kOctaves = 4096;  // Of both signs.
  static constexpr size_t kUsualPages = 16;
  static constexpr uint16_t kNoPage = kOctaves;

  struct Bucket {
    int64_t count;
    double latest;
    double chosen;  // A member picked at random, which unlike `latest` is not biased by a trend.
  };
  struct Page {
    int64_t count;
    std::array<Bucket, kBuckets> buckets;
  };

  void MoveBatchToBuckets();
  void AddPage(size_t octave);
  double FromBuckets(int64_t rank) const;

  uint64_t batched_ = 0;
  int64_t in_buckets_ = 0;
  std::vector<Page> pages_;
  std::vector<uint16_t> page_of_;  // By octave.
  std::vector<uint16_t> octaves_;  // The octaves that have a page, in ascending order.
  std::array<double, kBatchSize> batch_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STATS_QUANTILE_SKETCH_H_
