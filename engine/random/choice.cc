#include "engine/random/choice.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/numeric/int128.h"
#include "engine/random/stream.h"

namespace manyrun::dist {
namespace {

absl::uint128 BitsOf(double uniform) { return static_cast<uint64_t>(uniform * 0x1p52); }

}  // namespace

// Computes floor(n u), with u extended to 104 bits by a side uniform.
size_t internal::WideUniformIndex(Stream& stream, size_t n) {
  const absl::uint128 high = BitsOf(stream.Uniform()) * n;
  const absl::uint128 low = BitsOf(stream.SidePair(0)[0]) * n;
  return absl::Uint128Low64((high + (low >> 52)) >> 52);
}

void Categorical::Fill(Stream& stream, std::span<double> draws) const {
  stream.Fill(Variate::kUniform, draws);
  for (double& draw : draws) draw = static_cast<double>(static_cast<int64_t>(Of(draw)));
}

// Builds Chen and Asau's guide table. The number of slices is a power of two, so their edges are
// exact.
void Categorical::BuildGuide() {
  if (cumulative_.size() <= kFewWeights) return;
  guide_.resize(std::bit_floor(cumulative_.size()));
  const double slice = cumulative_.back() / static_cast<double>(guide_.size());
  size_t index = 0;
  for (size_t i = 0; i < guide_.size(); ++i) {
    while (cumulative_[index] <= static_cast<double>(i) * slice) ++index;
    guide_[i] = index;
  }
}

size_t Categorical::Search(double u, double target) const {
  if (guide_.empty()) return std::ranges::upper_bound(cumulative_, target) - cumulative_.begin();
  size_t index = guide_[static_cast<size_t>(u * static_cast<double>(guide_.size()))];
  while (cumulative_[index] <= target) ++index;
  return index;
}

}  // namespace manyrun::dist
