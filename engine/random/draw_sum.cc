#include "engine/random/draw_sum.h"

#include <utility>

#include "engine/random/ranges.h"

namespace manyrun {

void DrawSum::AddAll(std::span<const double> draws) {
  uint64_t units = 0;
  if (scores_.empty()) {
    for (const double draw : draws) units += InUnits(draw);
  } else {
    for (const double draw : draws) units += InUnits(scores_[static_cast<int64_t>(draw)]);
  }
  units_ += units;
  count_ += draws.size();
}

// A unit is about 2^-28 standard deviations, so rounding is far below what any experiment can
// detect, and a draw may lie millions of standard deviations from the mean.
void DrawSum::SetMoments(dist::DrawMoments moments) {
  constexpr int kFractionBits = 52;
  constexpr uint64_t kExponentBias = 1023;
  Convert();
  moments_ = moments;
  unit_ = 0;
  if (!dist::internal::Within(moments.variance, 1e-100, 1e100)) return;
  const uint64_t exponent_of_sd =
      ((std::bit_cast<uint64_t>(moments.variance) >> kFractionBits) + kExponentBias) / 2;
  unit_ = std::bit_cast<double>(exponent_of_sd << kFractionBits) * 0x1p-28;
  rounder_ = unit_ * 0x1.8p52;
}

void DrawSum::Convert() {
  if (unit_ != 0) {
    const auto units = static_cast<int64_t>(units_ - count_ * std::bit_cast<uint64_t>(rounder_));
    converted_.sum += static_cast<double>(units) * unit_;
    converted_.variance += static_cast<double>(static_cast<int64_t>(count_)) * moments_.variance;
  }
  count_ = units_ = 0;
}

DrawSum::Increment DrawSum::Take() {
  AddTaken();
  Convert();
  return std::exchange(converted_, {});
}

}  // namespace manyrun
