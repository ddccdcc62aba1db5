// What a study may vary, and how it asks for a point to be run.

#ifndef MANYRUN_ENGINE_STUDY_SEARCH_VARIABLE_H_
#define MANYRUN_ENGINE_STUDY_SEARCH_VARIABLE_H_

#include <cstdint>
#include <vector>

#include "absl/status/status.h"

namespace manyrun::search {

// A range of numbers, or a list of choices.
struct Variable {
  // How many values it can take. 0 if it is continuous.
  int64_t levels() const;
  // The value of a level: `low + level * step`, or that choice.
  double ValueAt(int64_t level) const;
  // The level whose value is nearest to `value`.
  int64_t LevelOf(double value) const;
  // The value at `share` of the way, from 0 to 1. Each level has an equal part of that way.
  double Quantile(double share) const;

  // Finite, and low <= high. Unused if there are choices.
  double low = 0;
  double high = 0;
  double step = 0;  // 0 for a continuous range.
  // A different number for each choice, in rising order: itself if it is a number, or else its
  // place.
  std::vector<double> choices;
  // Whether choices that are close in that order are likely to give close results, as numbers are.
  bool ordered = true;
};

inline constexpr int kMostVariables = 100;

// Fails with InvalidArgument unless there are from 1 to kMostVariables, each as described above.
absl::Status CheckVariables(const std::vector<Variable>& variables);

// A value for each variable.
using Point = std::vector<double>;

// Asks for replications `first` to `first + count - 1` of a point. The same number must give the
// same random numbers at every point.
struct Request {
  int64_t id =
      0;  // Of the point. Points are numbered from 0, in the order of their first requests.
  Point point;
  int64_t first = 0;
  int64_t count = 0;
};

// What came of a Request.
struct Response {
  bool failed = false;  // If so, `values` is not read.
  // A row for each replication, in order. A value that is not finite is undefined.
  std::vector<double> values;
};

}  // namespace manyrun::search

#endif  // MANYRUN_ENGINE_STUDY_SEARCH_VARIABLE_H_
