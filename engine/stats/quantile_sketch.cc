#include "engine/stats/quantile_sketch.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "engine/stats/estimate.h"
#include "engine/stats/order.h"

namespace manyrun {
namespace {

// Finds numbers by their rank. It distributes them into bins of equal width, and searches only one
// bin. That is several times faster than sorting or std::nth_element, whose comparisons are hard to
// predict, and it runs at the end of every replication.
class RankFinder {
 public:
  // `numbers` must have at least one element, and fewer than a batch.
  explicit RankFinder(std::span<const double> numbers) : numbers_(numbers) {
    double low = numbers[0];
    double high = low;
    for (const double x : numbers) {
      low = std::min(low, x);
      high = std::max(high, x);
    }
    const double scale = (kBins - 1) / (high - low);
    const bool is_spread = scale > 0 && std::isfinite(scale);
    for (size_t i = 0; i < numbers.size(); ++i) {
      Bin& bin = bins_[is_spread ? static_cast<int>((numbers[i] - low) * scale) : 0];
      ++bin.count;
      previous_in_bin_[i] = std::exchange(bin.last, i);
    }
  }

  // `rank` counts from 1.
  double Find(int64_t rank) const {
    const Bin* bin = bins_.data();
    for (; rank > bin->count; ++bin) rank -= bin->count;
    std::array<double, QuantileSketch::kBatchSize> members;
    for (size_t i = 0, place = bin->last; i < bin->count; ++i, place = previous_in_bin_[place]) {
      members[i] = numbers_[place];
    }
    std::nth_element(members.begin(), members.begin() + rank - 1, members.begin() + bin->count);
    return members[rank - 1];
  }

 private:
  static constexpr size_t kBins = 128;

  // A bin's members form a linked list, from `last` through `previous_in_bin_`.
  struct Bin {
    uint16_t count;
    uint16_t last;
  };

  std::span<const double> numbers_;
  std::array<Bin, kBins> bins_ = {};
  std::array<uint16_t, QuantileSketch::kBatchSize> previous_in_bin_;
};

// Reservoir sampling: true with probability 1 / count. It uses a hash, so that no random stream is
// disturbed.
bool IsChosen(double x, int64_t count) {
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  const uint64_t mixed = (std::bit_cast<uint64_t>(x) + count) * kGoldenRatio;
  const uint64_t hash = (mixed ^ (mixed >> 32)) * kGoldenRatio >> 32;
  return hash * static_cast<uint64_t>(count) >> 32 == 0;
}

}  // namespace

void QuantileSketch::MoveBatchToBuckets() {
  page_of_.resize(kOctaves, kNoPage);
  pages_.reserve(kUsualPages);
  in_buckets_ += static_cast<int64_t>(batched_);
  for (const double x : std::span(batch_).first(std::exchange(batched_, 0))) {
    const uint64_t key = OrderedBits(x) >> kDroppedBits;
    const size_t octave = key / kBuckets;
    if (page_of_[octave] == kNoPage) [[unlikely]] {
      AddPage(octave);
    }
    Page& page = pages_[page_of_[octave]];
    ++page.count;
    Bucket& bucket = page.buckets[key % kBuckets];
    bucket.latest = x;
    bucket.chosen = IsChosen(x, ++bucket.count) ? x : bucket.chosen;
  }
}

void QuantileSketch::AddPage(size_t octave) {
  pages_.emplace_back();
  octaves_.insert(std::ranges::lower_bound(octaves_, octave), octave);
  page_of_[octave] = pages_.size() - 1;
}

void QuantileSketch::Clear() {
  batched_ = 0;
  in_buckets_ = 0;
  pages_.clear();
  page_of_.clear();
  octaves_.clear();
}

void QuantileSketch::ForEachQuantile(std::span<const double> shares,
                                     absl::FunctionRef<void(double, double)> visit) {
  if (in_buckets_ > 0) {
    MoveBatchToBuckets();
    for (const double share : shares) visit(share, FromBuckets(QuantileRank(share, in_buckets_)));
  } else if (batched_ > 0) {
    const RankFinder finder({batch_.data(), batched_});
    const auto count = static_cast<int64_t>(batched_);
    for (const double share : shares) visit(share, finder.Find(QuantileRank(share, count)));
  } else {
    for (const double share : shares) visit(share, kUndefined);
  }
}

WeightedSample QuantileSketch::Contents() {
  if (in_buckets_ > 0) MoveBatchToBuckets();
  WeightedSample sample(batched_);
  for (size_t i = 0; i < batched_; ++i) sample[i].value = batch_[i];
  for (const uint16_t octave : octaves_) {
    for (const Bucket& bucket : pages_[page_of_[octave]].buckets) {
      if (bucket.count > 0) sample.push_back({bucket.chosen, bucket.count});
    }
  }
  return sample;
}

double QuantileSketch::FromBuckets(int64_t rank) const {
  auto octave = octaves_.begin();
  while (rank > pages_[page_of_[*octave]].count) rank -= pages_[page_of_[*octave++]].count;
  const Bucket* bucket = pages_[page_of_[*octave]].buckets.data();
  for (; rank > bucket->count; ++bucket) rank -= bucket->count;
  return bucket->latest;
}

}  // namespace manyrun
