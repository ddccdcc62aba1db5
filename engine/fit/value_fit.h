// Fits the model language's distributions to observed values. docs/fit.md has the methods.

#ifndef MANYRUN_ENGINE_FIT_VALUE_FIT_H_
#define MANYRUN_ENGINE_FIT_VALUE_FIT_H_

#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "engine/fit/findings.h"

namespace manyrun::fit {

inline constexpr double kLargestValue = 1e100;

struct ValueOptions {
  bool are_times = false;        // So they are not counts, even if they are whole.
  bool are_differences = false;  // Each is the time from one recorded time to another.
  bool has_charts = false;
};

// As manyrun.v1.FitGroup describes.
struct ValueFit {
  std::vector<Fitted> fits;  // The best first.
  std::string distribution;
  std::string expression;
  std::vector<double> empirical_values;  // The list in `expression`, if that calls `empirical`.
  std::string verdict;
  std::vector<Note> notes;
  double mean = 0;
  double sd = 0;
  double min = 0;
  double max = 0;
  std::vector<double> bin_edges;
  std::vector<double> bin_shares;
  std::vector<double> quantiles;
};

// `values` are in the order that they happened. There is at least one, and none is beyond
// kLargestValue. Once `may_go_on` is false, it soon returns a result that means nothing.
ValueFit FitValues(std::span<const double> values, const ValueOptions& options,
                   absl::FunctionRef<bool()> may_go_on);

}  // namespace manyrun::fit

#endif  // MANYRUN_ENGINE_FIT_VALUE_FIT_H_
