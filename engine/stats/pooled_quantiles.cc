#include "engine/stats/pooled_quantiles.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <utility>

#include "engine/stats/order.h"

namespace manyrun {
namespace {

// With fewer observations on one side of a quantile, the normal approximation behind its interval
// is poor.
constexpr double kFewestBeyond = 10;
// A bucket with this many times the observations of a neighbour probably holds a repeated value.
constexpr int64_t kLumpyRatio = 3;

}  // namespace

void PooledObservations::Range::Merge(const Range& other) {
  min = std::min(min, other.min);
  max = std::max(max, other.max);
  sum += other.sum;
  count += other.count;
}

void PooledObservations::Add(size_t group, const WeightedSample& sample) {
  const size_t most_kept =
      max_buckets_ * kBytesPerBucket / sizeof(Kept) / 2;  // Halved, as a vector grows by doubling.
  if (buckets_.empty() && kept_.size() + sample.size() <= most_kept) {
    for (const WeightedValue& observation : sample) kept_.push_back({observation, group});
    return;
  }
  for (const Kept& kept : std::exchange(kept_, {})) Count(kept.group, kept.observation);
  for (const WeightedValue& observation : sample) Count(group, observation);
}

void PooledObservations::Count(size_t group, WeightedValue observation) {
  const auto [value, weight] = observation;
  Bucket& bucket = BucketOf(value);
  bucket.range.Merge({value, value, value * static_cast<double>(weight), weight});
  bucket.counts[group] += weight;
  if (buckets_.size() == max_buckets_) Coarsen();
}

PooledObservations::Bucket& PooledObservations::BucketOf(double value) {
  const auto [place, is_new] =
      bucket_of_key_.try_emplace(OrderedBits(value) >> dropped_bits_, buckets_.size());
  return is_new ? buckets_.emplace_back() : buckets_[place->second];
}

// Drops as few bits as will free a quarter of the buckets.
void PooledObservations::Coarsen() {
  std::vector<uint64_t> keys;
  keys.reserve(buckets_.size());
  for (const Bucket& bucket : buckets_) keys.push_back(OrderedBits(bucket.range.min));
  std::ranges::sort(keys);
  std::vector<int> bits_to_join;  // The bits to drop for each pair of neighbours to merge.
  for (size_t i = 1; i < keys.size(); ++i) {
    bits_to_join.push_back(std::bit_width(keys[i - 1] ^ keys[i]));
  }
  const auto enough = bits_to_join.begin() + std::ssize(bits_to_join) / 4;
  std::ranges::nth_element(bits_to_join, enough);
  dropped_bits_ = *enough;

  bucket_of_key_.clear();
  const std::vector<Bucket> finer = std::exchange(buckets_, {});
  buckets_.reserve(max_buckets_);
  for (const Bucket& part : finer) {
    Bucket& bucket = BucketOf(part.range.min);
    bucket.range.Merge(part.range);
    std::ranges::transform(bucket.counts, part.counts, bucket.counts.begin(), std::plus());
  }
}

PooledQuantiles::PooledQuantiles(const PooledObservations& observations)
    : observations_(observations), kept_(observations.kept_) {
  // Stable, so that sums are rounded alike with any standard library.
  std::ranges::stable_sort(kept_, {}, [](const auto& kept) { return kept.observation.value; });
  cells_.reserve(kept_.size() + observations.buckets_.size());
  for (size_t i = 0; i < kept_.size(); ++i) {
    const auto [value, weight] = kept_[i].observation;
    if (cells_.empty() || cells_.back().min != value) cells_.push_back({{value, value}, 0, i});
    cells_.back().count += weight;
  }
  for (size_t i = 0; i < observations.buckets_.size(); ++i) {
    cells_.push_back({observations.buckets_[i].range, 0, i});
  }
  if (kept_.empty()) std::ranges::sort(cells_, {}, &Cell::min);
  for (size_t cell = 0; cell < cells_.size(); ++cell) {
    cells_[cell].before = std::exchange(count_, count_ + cells_[cell].count);
    AddCounts(cell, 1, group_counts_);
  }
}

// Ranks count from 1.
size_t PooledQuantiles::CellOf(int64_t rank) const {
  return std::ranges::lower_bound(cells_, rank, {}, &Cell::before) - cells_.begin() - 1;
}

// Whether the cell's observations cannot be assumed to be evenly spread, so that the quantile may
// lie anywhere in it.
bool PooledQuantiles::IsLumpy(size_t cell) const {
  if (cell == 0 || cell + 1 == cells_.size()) return true;
  return cells_[cell].count / kLumpyRatio >
         std::min(cells_[cell - 1].count, cells_[cell + 1].count);
}

double PooledQuantiles::Interpolate(int64_t rank) const {
  const size_t index = CellOf(rank);
  const Cell& cell = cells_[index];
  if (cell.min == cell.max) return cell.min;
  if (IsLumpy(index))
    return std::clamp(cell.sum / static_cast<double>(cell.count), cell.min, cell.max);
  return std::lerp(
      cell.min, cell.max,
      static_cast<double>(rank - cell.before - 1) / static_cast<double>(cell.count - 1));
}

void PooledQuantiles::AddCounts(size_t cell, double fraction, GroupCounts& counts) const {
  if (kept_.empty()) {
    const auto& bucket = observations_.buckets_[cells_[cell].source];
    for (size_t group = 0; group < counts.size(); ++group) {
      counts[group] += fraction * static_cast<double>(bucket.counts[group]);
    }
    return;
  }
  const size_t end = cell + 1 < cells_.size() ? cells_[cell + 1].source : kept_.size();
  for (size_t i = cells_[cell].source; i < end; ++i) {
    counts[kept_[i].group] += fraction * static_cast<double>(kept_[i].observation.weight);
  }
}

// The share of the observations that have at most this rank. Ties are split in proportion.
Jackknife PooledQuantiles::ShareBelow(int64_t rank) const {
  const size_t last = CellOf(rank);
  GroupCounts below = {};
  for (size_t cell = 0; cell < last; ++cell) AddCounts(cell, 1, below);
  AddCounts(
      last,
      static_cast<double>(rank - cells_[last].before) / static_cast<double>(cells_[last].count),
      below);
  Jackknife share{.value = static_cast<double>(rank) / static_cast<double>(count_)};
  for (size_t group = 0; group < below.size(); ++group) {
    share.AddRatioGroup(below[group], group_counts_[group], static_cast<double>(count_));
  }
  return share;
}

double PooledQuantiles::LargestStep(size_t first, size_t last) const {
  double step = 0;
  for (size_t cell = first; cell <= last; ++cell) {
    if (IsLumpy(cell)) step = std::max(step, cells_[cell].max - cells_[cell].min);
    if (cell < last) step = std::max(step, cells_[cell + 1].min - cells_[cell].max);
  }
  return step;
}

Jackknife PooledQuantiles::Get(double share, StudentT& t) const {
  if (count_ == 0) return {};
  const int64_t rank = QuantileRank(share, count_);
  Jackknife quantile = ShareBelow(rank);
  const double share_error = quantile.StandardError();
  quantile.value = Interpolate(rank);
  if (quantile.groups < 2) return quantile;

  const double share_margin = t.CriticalValue(quantile.groups - 1) * share_error;
  const auto ranks = static_cast<int64_t>(std::ceil(std::min(share_margin, 1.0) * count_));
  const int64_t low_rank = std::max<int64_t>(rank - ranks, 1);
  const int64_t high_rank = std::min(rank + ranks, count_);
  const size_t first = CellOf(low_rank);
  const size_t last = CellOf(high_rank);
  const double low = IsLumpy(first) ? cells_[first].min : Interpolate(low_rank);
  const double high = IsLumpy(last) ? cells_[last].max : Interpolate(high_rank);
  const double margin = std::max(quantile.value - low, high - quantile.value);

  // A group with more than its share below the quantile pulls the quantile down.
  const double slope = share_margin > 0 ? -margin / share_margin : 0;
  for (double& influence : quantile.influences) influence *= slope;
  quantile.step = LargestStep(first, last);
  const bool leaves_data = margin > 0 && (rank - ranks < 1 || rank + ranks > count_);
  quantile.has_few_beyond = leaves_data || std::min(share, 1 - share) * count_ < kFewestBeyond;
  return quantile;
}

}  // namespace manyrun
