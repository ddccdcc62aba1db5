// Picking an index at random, uniformly or by weight. Each pick takes one uniform from the stream,
// and a larger uniform picks a later index.

#ifndef MANYRUN_ENGINE_RANDOM_CHOICE_H_
#define MANYRUN_ENGINE_RANDOM_CHOICE_H_

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "engine/random/ranges.h"
#include "engine/random/stream.h"

namespace manyrun::dist {
namespace internal {

size_t WideUniformIndex(Stream& stream, size_t n);

}  // namespace internal

// With more indices than this, the 52 bits of one uniform would measurably favour some of them.
inline constexpr size_t kMaxNarrowIndex = size_t{1} << 28;

inline int32_t NarrowIndex(double u, size_t n) {
  return static_cast<int32_t>(u * static_cast<int32_t>(n));
}

// Returns one of 0 to n - 1, with equal probability. `n` is at least 1.
inline size_t UniformIndex(Stream& stream, size_t n) {
  if (n > kMaxNarrowIndex) [[unlikely]] {
    return internal::WideUniformIndex(stream, n);
  }
  return NarrowIndex(stream.Uniform(), n);
}

// Picks an index with probability proportional to its weight, in constant expected time. The const
// methods are thread-safe.
class Categorical {
 public:
  // With up to this many weights, Assign costs no more than checking whether they have changed.
  static constexpr size_t kFewWeights = 16;

  // Sets the weights in linear time, reusing the memory. Returns false if a weight is negative, NaN
  // or infinite, or none is above 0. Nothing may then be drawn until an Assign succeeds.
  template <typename Weights = std::span<const double>>
  bool Assign(const Weights& weights) {
    if (!AssignWithoutGuide(weights)) return false;
    BuildGuide();
    return true;
  }

  // This is quicker, but picks then take logarithmic time until BuildGuide. They are the same
  // picks.
  template <typename Weights>
  bool AssignWithoutGuide(const Weights& weights) {
    guide_.clear();
    cumulative_.resize(std::size(weights));
    double total = Accumulate(weights, 1);
    // Rescale if the total overflows, or is so small that it loses digits.
    if (!internal::Within(total, internal::kTiny, internal::kHuge)) [[unlikely]] {
      total = Accumulate(weights, total > 1 ? 0x1p-64 : 0x1p600);
    }
    return total > 0 && std::isfinite(total);
  }
  void BuildGuide();

  size_t operator()(Stream& stream) const { return Of(stream.Uniform()); }
  void Fill(Stream& stream, std::span<double> draws) const;

  std::span<const double> cumulative() const { return cumulative_; }

 private:
  // Returns the total, or NaN if a weight is negative.
  template <typename Weights>
  double Accumulate(const Weights& weights, double scale) {
    double total = 0;
    double least = 0;
    double* sum = cumulative_.data();
    for (const double weight : weights) {
      least = std::min(least, weight);
      *sum++ = total += weight * scale;
    }
    return least < 0 ? std::numeric_limits<double>::quiet_NaN() : total;
  }

  // The first index whose cumulative weight is above u times the total. That is never an index of
  // weight 0.
  size_t Of(double u) const {
    const double target = u * cumulative_.back();
    if (cumulative_.size() > kFewWeights) return Search(u, target);
    size_t index = 0;
    for (const double sum : cumulative_) index += sum <= target ? 1 : 0;
    return index;
  }

  size_t Search(double u, double target) const;

  std::vector<double> cumulative_;
  std::vector<size_t> guide_;  // Where to start searching, for each equal slice of (0, 1).
};

}  // namespace manyrun::dist

#endif  // MANYRUN_ENGINE_RANDOM_CHOICE_H_
