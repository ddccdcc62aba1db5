// Detects cycles in pilot replications, such as a daily rush, and fits a measurement window that
// holds a whole number of them.

#ifndef MANYRUN_ENGINE_STATS_CYCLE_H_
#define MANYRUN_ENGINE_STATS_CYCLE_H_

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace manyrun {

// Looks for a pattern that repeats at the same times in every pilot.
//
// It averages the even-numbered and the odd-numbered pilots separately. Their noise is independent,
// so whatever the two averages have in common is signal. The period is found by epoch folding: both
// are averaged by phase at each trial period, and the period that keeps the most signal wins.
class CycleFinder {
 public:
  // Takes values[point * pilots + pilot], with NaN where undefined. A point lasts for `step`.
  CycleFinder(std::span<const double> values, size_t pilots, double step);

  // A t statistic for the hypothesis that the pilots share a pattern in the second half of the
  // series.
  double evidence() const { return evidence_; }
  bool has_pattern() const;

  // The period, if the pattern repeats. Among periods that fit about equally well, it prefers a
  // multiple of `known` (which is 0 if there is none), and then a round number.
  std::optional<double> FindPeriod(double known) const;

 private:
  size_t BinsOf(double period, size_t most_bins) const;
  // The signal's variance that is left after folding at `period`, into at most `most_bins`.
  double Folded(double period, size_t most_bins) const;
  double BestPeriod(double fewest_cycles, double most_cycles, double spacing, size_t bins) const;
  double SnapPeriod(double period, double known) const;

  double step_;
  double evidence_ = 0;
  // The two averages, centred on their means, without the start of the run.
  std::vector<double> even_;
  std::vector<double> odd_;
  double signal_ = 0;  // The covariance of the two.
  double noise_ = 0;   // The rest of the variance of either.
};

struct WholePeriods {
  double length = 0;
  double misfit = 0;  // The largest part of a period that is left over, as a share of the length.
};

// The longest window of at most `longest` that holds a whole number of each period, or else the one
// that comes nearest to that. It is never shorter than the longest period. `periods` must not be
// empty.
WholePeriods FitWholePeriods(std::span<const double> periods, double longest);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STATS_CYCLE_H_
