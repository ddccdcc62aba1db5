#ifndef MANYRUN_ENGINE_STATS_QUANTILE_SKETCH_H_
#define MANYRUN_ENGINE_STATS_QUANTILE_SKETCH_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/stats/order.h"

namespace manyrun {

// Quantiles of a stream of numbers, within 0.4%. A plain value, with no locking.
//
// Each power of two that occurs gets a page of 256 buckets (4 kB), so memory follows the range of
// the numbers and not their count. A bitmap says which buckets are in use, so that neither Clear
// nor Quantile visits the others.
class QuantileSketch {
 public:
  // `x` may be infinite, but not NaN.
  void Add(double x) {
    const uint64_t key = OrderedBits(x) >> kDroppedBits;
    const size_t octave = key / kBuckets;
    if (page_of_.empty() || page_of_[octave] == kNoPage) [[unlikely]] {
      AddPage(octave);
    }
    Page& page = pages_[page_of_[octave]];
    const size_t index = key % kBuckets;
    uint64_t& used = page.used[index / 64];
    const auto was_used = static_cast<int64_t>(used >> (index % 64) & 1);
    page.buckets[index] = {.count = (page.buckets[index].count & -was_used) + 1, .latest = x};
    used |= uint64_t{1} << (index % 64);
    pages_in_use_ += page.count++ == 0 ? 1 : 0;
  }

  // Keeps the memory.
  void Clear();

  // One of the numbers added, within 0.4% of the smallest that has `share` of them at or below
  // it. So whole numbers up to 512 are exact. NaN if there are none.
  double Quantile(double share) const;

  // What it needs for its numbers, whatever it has kept from before it was cleared.
  size_t bytes_in_use() const {
    return pages_in_use_ == 0 ? 0 : pages_in_use_ * sizeof(Page) + kOctaves * sizeof(uint16_t);
  }
  size_t bytes_kept() const { return pages_.capacity() * sizeof(Page); }

 private:
  static constexpr int kDroppedBits = 44;
  static constexpr size_t kBuckets = size_t{1} << (52 - kDroppedBits);
  static constexpr size_t kOctaves = 4096;  // Of both signs.
  static constexpr uint16_t kNoPage = kOctaves;

  struct Bucket {
    int64_t count;
    double latest;
  };
  struct Page {
    int64_t count;
    std::array<uint64_t, kBuckets / 64> used;
    std::array<Bucket, kBuckets> buckets;
  };

  void AddPage(size_t octave);

  uint32_t pages_in_use_ = 0;
  std::vector<Page> pages_;
  std::vector<uint16_t> page_of_;  // By octave.
  std::vector<uint16_t> octaves_;  // Those that have a page, ascending.
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STATS_QUANTILE_SKETCH_H_
