#include "engine/metrics/step_log.h"

#include <algorithm>
#include <bit>

namespace manyrun {
namespace {

constexpr size_t kSmallestCachedBlock = 16;

uint64_t BitsOf(double number) { return std::bit_cast<uint64_t>(number); }
uint64_t SignAndExponentOf(uint64_t bits) { return bits >> 52; }

// A negative sum that ends at a power of two may have been rounded from beyond it.
bool IsEvenlySpaced(uint64_t from, uint64_t to) {
  const bool is_at_edge = to >> 63 != 0 && to << 12 == 0;
  return SignAndExponentOf(from) == SignAndExponentOf(to) && !is_at_edge;
}

}  // namespace

void StepLog::Cache::Reserve(size_t blocks) {
  if (blocks > entries_.size()) entries_.assign(std::bit_ceil(blocks), {});
}

void StepLog::Clear(uint64_t first_id) {
  first_id_ = first_id;
  steps_.clear();
  peaks_.clear();
}

void StepLog::Append(const Step& step) {
  if (step.length > 0) {
    while (!peaks_.empty() && steps_[peaks_.back()].height <= step.height) peaks_.pop_back();
    peaks_.push_back(static_cast<uint32_t>(steps_.size()));
  }
  steps_.push_back(step);
}

double StepLog::AddAreas(double sum, double base, size_t first, Cache& cache, int64_t& work) const {
  while (first < size()) {
    const size_t left = size() - first;
    size_t count = std::min(left, kSmallestCachedBlock - first % kSmallestCachedBlock);
    if (count == kSmallestCachedBlock) {
      count = size_t{1} << std::countr_zero(first | std::bit_floor(left));
    }
    sum = AddBlock(sum, base, first, count, cache, work);
    first += count;
  }
  return sum;
}

double StepLog::AddBlock(double sum, double base, size_t first, size_t count, Cache& cache,
                         int64_t& work) const {
  const auto add_each = [&] {
    work += static_cast<int64_t>(count);
    for (size_t i = first; i < first + count; ++i) {
      sum += (base + steps_[i].height) * steps_[i].length;
    }
  };
  if (count < kSmallestCachedBlock) {
    add_each();
    return sum;
  }
  const uint64_t before = BitsOf(sum);
  const uint64_t block = first_id_ + 2 * first + count;
  const uint64_t tag = block << 13 | SignAndExponentOf(before) << 1 | (before & 1);
  const uint64_t hash = (tag + std::rotl(BitsOf(base), 20)) * 0x9e3779b97f4a7c15;
  Cache::Entry& entry = cache.entries_[(hash >> 32) * cache.entries_.size() >> 32];
  if (entry.tag == tag && entry.base == base && IsEvenlySpaced(before, before + entry.distance)) {
    return std::bit_cast<double>(before + entry.distance);
  }
  if (count == kSmallestCachedBlock) {
    add_each();
  } else {
    sum = AddBlock(sum, base, first, count / 2, cache, work);
    sum = AddBlock(sum, base, first + count / 2, count / 2, cache, work);
  }
  if (IsEvenlySpaced(before, BitsOf(sum))) entry = {tag, base, BitsOf(sum) - before};
  return sum;
}

double StepLog::MaxHeight(size_t first) const {
  const auto peak = std::ranges::lower_bound(peaks_, first);
  return peak != peaks_.end() ? steps_[*peak].height : -1;
}

}  // namespace manyrun
