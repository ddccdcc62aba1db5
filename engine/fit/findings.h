// What fitting values and fitting arrivals both report, and how they write numbers.

#ifndef MANYRUN_ENGINE_FIT_FINDINGS_H_
#define MANYRUN_ENGINE_FIT_FINDINGS_H_

#include <span>
#include <string>
#include <utility>
#include <vector>

namespace manyrun::fit {

struct Note {
  std::string kind;
  std::string message;
};

// As manyrun.v1.FittedDistribution describes.
struct Fitted {
  // Sets `bic` and `aic` too.
  void SetLikelihood(double value, double parameter_count, double sample_size);

  std::string distribution;
  std::string expression;
  std::vector<std::pair<std::string, double>> parameters;
  double log_likelihood = 0;
  double bic = 0;
  double aic = 0;
  double distance = 0;
  double p_value = 1;
  bool is_acceptable = false;
  double mean = 0;
  std::vector<double> bin_shares;
  std::vector<double> quantiles;
};

// Rounds to this many significant digits.
double WithDigits(double value, int digits);
// The shortest literal that is exactly `value`.
std::string NumberCode(double value);
// A list of them, on one line.
std::string ListCode(std::span<const double> values);
// For a sentence: three digits, or all of the whole part.
std::string NumberWords(double value);

}  // namespace manyrun::fit

#endif  // MANYRUN_ENGINE_FIT_FINDINGS_H_
