// What the terminal's charts share: scaling values to character cells, and sparklines.

#ifndef MANYRUN_CLIENT_TERMINAL_CHART_PARTS_H_
#define MANYRUN_CLIENT_TERMINAL_CHART_PARTS_H_

#include <cstddef>
#include <limits>
#include <span>
#include <string>

namespace manyrun::client {

// A point with no value, which is drawn as a gap.
inline constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();
// How many rows of charts a table shows unless it is asked for all metrics.
inline constexpr size_t kMaxChartRows = 36;

// The extent of an axis. It starts empty.
struct Range {
  // Widens the range to hold `value`, unless that is infinite or NaN.
  void Include(double value);
  // The index of the part that holds `value`, when the range is cut into `steps` equal parts.
  int Step(double value, int steps) const;
  bool empty() const { return low > high; }

  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();
};

// The widest chart, up to `room` columns, in which each of `values` points gets the same number of
// columns. It is `room` if the points do not all fit.
size_t EvenWidth(size_t values, size_t room);

// One block character for each value, whose height shows the value's place in `range`.
std::string Sparkline(std::span<const double> values, const Range& range);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_TERMINAL_CHART_PARTS_H_
