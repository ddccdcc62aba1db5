// The sum of (draw - mean) over the draws that a model takes from one source.
//
// Whether a site draws ahead, and how many at a time, depends on what its thread ran before. The
// sum must not. So draws are added in fixed point, where the order and grouping make no difference,
// which also lets the compiler add them in vectors.

#ifndef MANYRUN_ENGINE_RANDOM_DRAW_SUM_H_
#define MANYRUN_ENGINE_RANDOM_DRAW_SUM_H_

#include <bit>
#include <cstdint>
#include <span>

#include "engine/random/draw_moments.h"
#include "engine/random/draws_ahead.h"

namespace manyrun {

// Not thread-safe.
class DrawSum {
 public:
  struct Increment {
    double sum = 0;
    double variance = 0;  // The sum of the draws' variances.
  };

  // `ahead` is the source's buffer, and must outlive this object.
  explicit DrawSum(DrawsAhead& ahead) : ahead_(&ahead) {}

  // Says what the draws that are taken from now on come from. With `scores`, which must last until
  // the next call, each draw is an index, and its score is what counts.
  void Expect(dist::DrawMoments moments, std::span<const double> scores = {}) {
    AddTaken();
    scores_ = scores;
    if (moments != moments_) SetMoments(moments);
  }

  // For a draw that did not come from the buffer.
  void Add(double draw) {
    ++count_;
    units_ += InUnits(scores_.empty() ? draw : scores_[static_cast<int64_t>(draw)]);
  }

  // Adds the draws that have been taken from the buffer. Call it before the buffer changes.
  void AddTaken() {
    if (const std::span<const double> draws = ahead_->Review(); !draws.empty()) AddAll(draws);
  }

  // What has been drawn since the last call.
  Increment Take();

 private:
  // Adding `rounder_` leaves the distance from the mean in the low bits, as a whole number of
  // units.
  uint64_t InUnits(double score) const {
    return std::bit_cast<uint64_t>((score - moments_.mean) + rounder_);
  }

  void AddAll(std::span<const double> draws);
  void SetMoments(dist::DrawMoments moments);
  void Convert();

  DrawsAhead* ahead_;
  std::span<const double> scores_;
  dist::DrawMoments moments_;
  double unit_ = 0;  // 0 if the draws do not count.
  double rounder_ = 0;
  uint64_t count_ = 0;
  uint64_t units_ = 0;  // Includes the bits of `rounder_` once for each draw, and may wrap.
  Increment converted_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_RANDOM_DRAW_SUM_H_
