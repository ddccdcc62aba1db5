// Finds where a series reaches its steady state, by the marginal standard error rule (MSER).

#ifndef MANYRUN_ENGINE_STATS_MSER_H_
#define MANYRUN_ENGINE_STATS_MSER_H_

#include <cstddef>
#include <span>

namespace manyrun {

// The number of leading points to drop, at most `most`, that minimises the variance of the
// remaining points divided by their number. With `slack`, it is the smallest number that comes
// within that share of the minimum. `most` must be less than the number of points.
size_t Mser(std::span<const double> points, size_t most, double slack = 0);

// With fewer points than this, FindSettling drops nothing.
inline constexpr int kFewestSettlingPoints = 8;

struct Settling {
  size_t points = 0;    // How many to drop: at most half.
  bool settled = true;  // False if the series still drifts in its second half.
};

// Judges a series from independent pilot replications, given as values[point * pilots + pilot]
// with NaN where undefined. A drift counts if its t statistic is past `critical_value`.
Settling FindSettling(std::span<const double> values, size_t pilots, double critical_value);

// Like FindSettling, for a series that has one point for each of a few periods. Those are too few
// to show where it settles, so the first half is dropped.
Settling FindSettlingOfFew(std::span<const double> values, size_t pilots, double critical_value);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STATS_MSER_H_
