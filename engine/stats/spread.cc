#include "engine/stats/spread.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "engine/stats/order.h"

namespace manyrun {
namespace {

// The least power of two at or above `x`, which is positive and normal.
double CeilToPowerOfTwo(double x) {
  constexpr uint64_t kMantissa = (uint64_t{1} << 52) - 1;
  return std::bit_cast<double>((std::bit_cast<uint64_t>(x) + kMantissa) & ~kMantissa);
}

bool IsWhole(double x) { return std::floor(x) == x; }

// `count` values from `min` to `max`, both of which occur.
struct Group {
  int64_t count;
  double min;
  double max;
};

void FindQuantiles(std::span<const Group> groups, int64_t count, bool whole,
                   SpreadSummary& summary) {
  auto group = groups.begin();
  int64_t before = 0;
  for (size_t i = 0; i < kSpreadShares.size(); ++i) {
    const int64_t rank = QuantileRank(kSpreadShares[i], count);
    while (before + group->count < rank) before += (group++)->count;
    summary.quantiles[i] = group->min;
    if (group->min == group->max) continue;
    const double within = static_cast<double>(rank - before - 1) / (group->count - 1);
    const double value = std::lerp(group->min, group->max, within);
    summary.quantiles[i] = whole ? std::round(value) : value;
  }
}

// The width is a power of two, so that no bin's edge needs to fall inside a group.
double BinWidth(std::span<const Group> groups, int64_t count, bool whole) {
  const double half_bins = std::clamp(std::sqrt(count), 2.0, 15.0);
  const double half_range = groups.back().max / 2 - groups.front().min / 2;
  const double narrowest = whole ? 1 : std::numeric_limits<double>::min();
  double width = CeilToPowerOfTwo(std::clamp(half_range / half_bins, narrowest, 0x1p1023));
  for (const Group& group : groups) {
    while (group.min < group.max && width < 0x1p1023 &&
           std::floor(group.min / width) != std::floor(group.max / width)) {
      width *= 2;
    }
  }
  return width;
}

void FillHistogram(std::span<const Group> groups, int64_t count, bool whole,
                   SpreadSummary& summary) {
  if (groups.front().min == groups.back().max) {
    summary.low = groups.front().min;
    summary.counts = {count};
    return;
  }
  summary.width = BinWidth(groups, count, whole);
  const double first_bin = std::floor(groups.front().min / summary.width);
  const auto bin = [&](double x) {
    return static_cast<size_t>(std::floor(x / summary.width) - first_bin);
  };
  summary.low = first_bin * summary.width;
  summary.counts.resize(bin(groups.back().max) + 1);
  for (const Group& group : groups) summary.counts[bin(group.min)] += group.count;
}

}  // namespace

void Spread::ResetTable(int dropped_bits) {
  table_.assign(2 * max_buckets_, {});
  used_buckets_ = 0;
  dropped_bits_ = dropped_bits;
}

// Fibonacci hashing spreads consecutive keys, the usual case, almost without collision.
inline size_t Spread::FirstSlot(uint64_t bits) const {
  return (bits >> dropped_bits_) * 0x9E3779B97F4A7C15 >> std::countl_zero(table_mask());
}

inline void Spread::Insert(const Bucket& bucket) {
  for (size_t slot = FirstSlot(bucket.min);; slot = (slot + 1) & table_mask()) {
    Bucket& found = table_[slot];
    if (found.count == 0) [[unlikely]] {
      found = bucket;
      ++used_buckets_;
      return;
    }
    if ((found.min ^ bucket.min) >> dropped_bits_ == 0) [[likely]] {
      found = {found.count + bucket.count, std::min(found.min, bucket.min),
               std::max(found.max, bucket.max)};
      return;
    }
  }
}

// Counts values until too many buckets are in use, and returns how many it counted.
size_t Spread::CountUntilFull(std::span<const double> values) {
  size_t done = 0;
  for (; done < values.size() && !overfull(); ++done) {
    if (std::isnan(values[done])) continue;
    const uint64_t bits = OrderedBits(values[done]);
    Insert({.count = 1, .min = bits, .max = bits});
  }
  return done;
}

// Moves the exact values into a table. It bisects for the fewest bits to drop, which is much faster
// than dropping them one at a time.
void Spread::MakeTable() {
  const std::vector<double> values = std::exchange(values_, {});
  int too_few = -1;
  int enough = 63;
  while (too_few + 1 < enough) {
    ResetTable((too_few + enough) / 2);
    CountUntilFull(values);
    (overfull() ? too_few : enough) = dropped_bits_;
  }
  ResetTable(enough);
  CountUntilFull(values);
}

void Spread::Coarsen() {
  const std::vector<Bucket> old = std::move(table_);
  ResetTable(dropped_bits_ + 1);
  for (const Bucket& bucket : old) {
    if (bucket.count > 0) Insert(bucket);
  }
}

void Spread::Add(std::span<const double> values) {
  if (table_.empty()) {
    values_.insert(values_.end(), values.begin(), values.end());
    const auto is_nan = [](double x) { return std::isnan(x); };
    values_.erase(std::remove_if(values_.end() - values.size(), values_.end(), is_nan),
                  values_.end());
    if (values_.size() * sizeof(double) > max_buckets_ * kBytesPerBucket) MakeTable();
    return;
  }
  while (!values.empty()) {
    values = values.subspan(CountUntilFull(values));
    while (overfull()) Coarsen();
  }
}

SpreadSummary Spread::Summarize() const {
  std::vector<Group> groups;
  groups.reserve(values_.size() + used_buckets_);
  for (const double x : values_) groups.push_back({1, x + 0.0, x + 0.0});  // -0.0 + 0.0 is 0.0.
  for (const Bucket& bucket : table_) {
    if (bucket.count == 0) continue;
    groups.push_back({bucket.count, FromOrderedBits(bucket.min), FromOrderedBits(bucket.max)});
  }
  std::ranges::sort(groups, {}, &Group::min);

  int64_t count = 0;
  bool whole = true;
  for (const Group& group : groups) {
    count += group.count;
    whole = whole && IsWhole(group.min) && IsWhole(group.max);
  }
  SpreadSummary summary;
  FindQuantiles(groups, count, whole, summary);
  FillHistogram(groups, count, whole, summary);
  return summary;
}

}  // namespace manyrun
