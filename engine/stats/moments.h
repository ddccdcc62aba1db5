// Streaming mean, variance, skewness and extremes.

#ifndef MANYRUN_ENGINE_STATS_MOMENTS_H_
#define MANYRUN_ENGINE_STATS_MOMENTS_H_

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "engine/stats/estimate.h"

namespace manyrun {

// The count, mean, standard deviation and extremes of a stream of numbers, each NaN where
// undefined. A plain value, with no locking.
//
// It sums powers of each number's distance from an origin near the mean. That is as stable as
// Welford's update, so values near 1e9 that differ by 1e-3 keep their variance, but needs no
// division. The origin is the first number, and moves to the mean every few thousand.
template <bool kWithSkewness>
class BasicMoments {
 public:
  // `x` must not be NaN.
  void Add(double x) {
    if (count_ % kOriginLife == 0) [[unlikely]] {
      MoveOrigin(count_ == 0 ? x : mean());
    }
    const double distance = x - origin_;
    ++count_;
    sum_ += distance;
    squares_ += distance * distance;
    if constexpr (kWithSkewness) cubes_ += distance * distance * distance;
    min_ = std::min(min_, x);
    max_ = std::max(max_, x);
  }

  // The last bits of the result depend on the order of merging.
  void Merge(const BasicMoments& other) {
    if (other.count_ == 0) return;
    if (count_ == 0) origin_ = other.origin_;
    BasicMoments moved = other;
    moved.MoveOrigin(origin_);
    const bool origin_is_old = count_ % kOriginLife + moved.count_ >= kOriginLife;
    count_ += moved.count_;
    sum_ += moved.sum_;
    squares_ += moved.squares_;
    cubes_ += moved.cubes_;
    min_ = std::min(min_, moved.min_);
    max_ = std::max(max_, moved.max_);
    if (origin_is_old) MoveOrigin(mean());
  }

  void Clear() { *this = {}; }

  int64_t count() const { return static_cast<int64_t>(count_); }
  double mean() const { return count_ > 0 ? origin_ + sum_ / count() : kUndefined; }
  double min() const { return count_ > 0 ? min_ : kUndefined; }
  double max() const { return count_ > 0 ? max_ : kUndefined; }
  double magnitude() const { return std::max(-min(), max()); }

  // The sample standard deviation, with divisor n - 1.
  double sd() const {
    return count_ > 1 ? std::sqrt(SquaresAbout(mean()) / (count() - 1)) : kUndefined;
  }

  // The sum of squared distances from `centre`.
  double SquaresAbout(double centre) const {
    if (count_ == 0) return 0;
    BasicMoments moved = *this;
    moved.MoveOrigin(centre);
    return std::max(moved.squares_, 0.0);
  }

  // The third central moment over the second to the power 1.5. 0 while all values are equal.
  double skewness() const
    requires kWithSkewness
  {
    if (!(min_ < max_)) return 0;
    BasicMoments central = *this;
    central.MoveOrigin(mean());
    return central.cubes_ / central.squares_ * std::sqrt(count() / central.squares_);
  }

 private:
  static constexpr uint64_t kOriginLife = 4096;

  void MoveOrigin(double origin) {
    if (count_ > 0) {
      const double step = origin_ - origin;
      const double all_steps = count() * step;
      if constexpr (kWithSkewness) cubes_ += step * (3 * squares_ + step * (3 * sum_ + all_steps));
      squares_ += step * (2 * sum_ + all_steps);
      sum_ += all_steps;
    }
    origin_ = origin;
  }

  uint64_t count_ = 0;
  double origin_ = 0;
  double sum_ = 0;
  double squares_ = 0;
  double cubes_ = 0;
  double min_ = std::numeric_limits<double>::infinity();
  double max_ = -std::numeric_limits<double>::infinity();
};

using Moments = BasicMoments<false>;
using SkewMoments = BasicMoments<true>;

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STATS_MOMENTS_H_
