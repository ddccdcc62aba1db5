// The distribution of a metric across replications: its quantiles and histogram.

#ifndef MANYRUN_ENGINE_STATS_SPREAD_H_
#define MANYRUN_ENGINE_STATS_SPREAD_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace manyrun {

// The shares at which a Spread reports quantiles.
inline constexpr std::array kSpreadShares = {0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99};

struct SpreadSummary {
  // For each of kSpreadShares, the smallest value with that share at or below it.
  std::array<double, kSpreadShares.size()> quantiles;
  // A histogram of at most 32 bins. Bin i counts the values from low + i * width up to, but not
  // including, the next edge. If all values are equal there is one bin, of width 0.
  double low = 0;
  double width = 0;
  std::vector<int64_t> counts;
};

// How a metric's values are spread across replications, in bounded memory. What it reports does
// not depend on the order of the values. A plain value, with no locking.
//
// It keeps the values themselves while they fit. After that it counts them in buckets that share
// their leading bits, and drops a bit whenever too many buckets are in use. So the resolution
// adapts both to values that barely differ and to a long tail.
class Spread {
 public:
  static constexpr size_t kBytesPerBucket = 48;
  static constexpr int kFewestBuckets = 16;
  // With up to this many values, the summary does not depend on `max_buckets`.
  static constexpr int kAlwaysKept = kFewestBuckets * kBytesPerBucket / sizeof(double);

  // `max_buckets` is a power of two, at least kFewestBuckets.
  explicit Spread(int max_buckets = kFewestBuckets) : max_buckets_(max_buckets) {}

  // Skips NaN. The others must be finite.
  void Add(std::span<const double> values);

  bool empty() const { return values_.empty() && table_.empty(); }

  // The spread must not be empty. The histogram is exact. The quantiles are exact for up to 6 *
  // max_buckets values, or max_buckets distinct ones; past that they are interpolated within a
  // bucket.
  SpreadSummary Summarize() const;

 private:
  struct Bucket {
    int64_t count = 0;
    uint64_t min = 0;  // As OrderedBits.
    uint64_t max = 0;
  };

  void MakeTable();
  void ResetTable(int dropped_bits);
  size_t table_mask() const { return 2 * max_buckets_ - 1; }
  size_t FirstSlot(uint64_t bits) const;
  void Insert(const Bucket& bucket);
  size_t CountUntilFull(std::span<const double> values);
  void Coarsen();
  bool overfull() const { return used_buckets_ > max_buckets_; }

  // The exact values, until there is a table.
  std::vector<double> values_;
  std::vector<Bucket> table_;  // A hash table with open addressing, at most half full.
  int max_buckets_;
  int used_buckets_ = 0;
  int dropped_bits_ = 0;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STATS_SPREAD_H_
