#include "engine/stats/quantile_sketch.h"

#include <algorithm>
#include <bit>
#include <limits>

namespace manyrun {

void QuantileSketch::AddPage(size_t octave) {
  page_of_.resize(kOctaves, kNoPage);
  pages_.emplace_back();
  octaves_.insert(std::ranges::lower_bound(octaves_, octave), octave);
  page_of_[octave] = pages_.size() - 1;
}

void QuantileSketch::Clear() {
  pages_in_use_ = 0;
  for (Page& page : pages_) {
    page.count = 0;
    page.used = {};
  }
}

double QuantileSketch::Quantile(double share) const {
  int64_t count = 0;
  for (const Page& page : pages_) count += page.count;
  if (count == 0) return std::numeric_limits<double>::quiet_NaN();

  int64_t rank = QuantileRank(share, count);
  auto octave = octaves_.begin();
  while (rank > pages_[page_of_[*octave]].count) rank -= pages_[page_of_[*octave++]].count;

  const Page& page = pages_[page_of_[*octave]];
  for (size_t word = 0;; ++word) {
    for (uint64_t used = page.used[word]; used != 0; used &= used - 1) {
      const Bucket& bucket = page.buckets[word * 64 + std::countr_zero(used)];
      rank -= bucket.count;
      if (rank <= 0) return bucket.latest;
    }
  }
}

}  // namespace manyrun
