// Where a series settles, by the marginal standard error rule (MSER).

#ifndef MANYRUN_ENGINE_STATS_MSER_H_
#define MANYRUN_ENGINE_STATS_MSER_H_

#include <cstddef>
#include <span>

namespace manyrun {

// How many leading points to drop, at most `most`, so that the variance of the rest over their
// number is least. With `slack`, the fewest that come within that share of the least.
// `most` is less than the number of points.
size_t Mser(std::span<const double> points, size_t most, double slack = 0);

// With fewer, FindSettling drops nothing.
inline constexpr int kFewestSettlingPoints = 8;

struct Settling {
  size_t points = 0;    // To drop. At most half.
  bool settled = true;  // If not, it was still drifting in its second half.
};

// Judges a series from independent pilot replications, given as values[point * pilots + pilot]
// with NaN where undefined. A drift counts if its t statistic is past `critical_value`.
Settling FindSettling(std::span<const double> values, size_t pilots, double critical_value);

// The same for a series with a point for each of a few periods, which are too few to show where it
// settles. It drops the first half.
Settling FindSettlingOfFew(std::span<const double> values, size_t pilots, double critical_value);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STATS_MSER_H_
