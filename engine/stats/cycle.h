// Cycles that pilot replications share, such as a daily rush, and windows that hold whole ones.

#ifndef MANYRUN_ENGINE_STATS_CYCLE_H_
#define MANYRUN_ENGINE_STATS_CYCLE_H_

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace manyrun {

// Looks for a pattern that repeats at the same times in every pilot.
//
// It averages the even pilots and the odd ones apart. Their noise is independent, so whatever they
// have in common is signal. A period is found by folding both at trial periods, and seeing which
// keeps most of that signal.
class CycleFinder {
 public:
  // Takes values[point * pilots + pilot], with NaN where undefined. A point lasts for `step`.
  CycleFinder(std::span<const double> values, size_t pilots, double step);

  // How surely the series follows some pattern in its second half, as a t statistic.
  double evidence() const { return evidence_; }
  bool has_pattern() const;

  // The period, if the pattern repeats. Of those that fit about equally well, it takes a multiple
  // of `known` (0 if there is none), or else a round number.
  std::optional<double> FindPeriod(double known) const;

 private:
  size_t BinsOf(double period, size_t most_bins) const;
  // The signal's variance that is left after folding at `period`, into at most `most_bins`.
  double Folded(double period, size_t most_bins) const;
  double BestPeriod(double fewest_cycles, double most_cycles, double spacing, size_t bins) const;
  double Simplest(double period, double known) const;

  double step_;
  double evidence_ = 0;
  // The two averages, about their means, after the start.
  std::vector<double> even_;
  std::vector<double> odd_;
  double signal_ = 0;  // Their covariance.
  double noise_ = 0;   // What else is in the variance of one.
};

struct WholePeriods {
  double length = 0;
  double misfit = 0;  // The largest part of a period that is left over, as a share of the length.
};

// The longest window of at most `longest` that holds whole ones of all the periods, or else comes
// nearest to that. It holds at least one of the longest period. `periods` must not be empty.
WholePeriods FitWholePeriods(std::span<const double> periods, double longest);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STATS_CYCLE_H_
