// The model language's families of distributions, as fitting sees them.

#ifndef MANYRUN_ENGINE_FIT_FAMILY_H_
#define MANYRUN_ENGINE_FIT_FAMILY_H_

#include <array>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/fit/sample.h"

namespace manyrun::fit {

inline constexpr double kEndless = std::numeric_limits<double>::infinity();

using Arguments = std::array<double, 3>;

struct Distribution {
  std::function<double(double)> log_density;  // For counts, the log of the probability.
  std::function<double(double)> cdf;
  double mean = 0;
  bool has_variance = true;
};

// What first guesses are made from.
struct Moments {
  double mean = 0;
  double sd = 0;
  double log_mean = 0;  // These two are NaN unless every value is positive.
  double log_sd = 0;
  double low = 0;  // The least and the greatest that the values may have been before rounding.
  double high = 0;
};

struct Argument {
  // How a search moves it.
  enum Range {
    kPositive,
    kLocation,
    kLogLocation,
    kBelowData,
    kAboveData,
    kBetween,  // Its neighbours bound it.
    kWhole,    // It stays as it was guessed.
  };

  const char* name;
  Range range = kPositive;
};

struct Family {
  std::string name;
  std::string call;  // With {} for each argument.
  std::vector<Argument> arguments;
  // Nothing if the arguments are out of range.
  std::function<std::optional<Distribution>(const Arguments&)> make;
  // Starts for a search. They may be out of range, or NaN.
  std::function<std::vector<Arguments>(const Moments&)> guess;
  bool guesses_exactly = false;  // The best guess is the maximum, unless values were rounded.
  bool is_discrete = false;
  bool is_shifted = false;  // Its last argument is added to each draw.
  // For a likelihood with a peak at every value: moves the second argument to the highest peak.
  void (*find_peak)(std::span<const Point> points, Arguments& arguments) = nullptr;
};

// A shifted family comes straight after its plain one. Without `has_negatives`, the normal is
// truncated at 0.
std::vector<Family> ContinuousFamilies(bool has_negatives);
// Those that could have given these whole numbers.
std::vector<Family> DiscreteFamilies(double least, double greatest);

}  // namespace manyrun::fit

#endif  // MANYRUN_ENGINE_FIT_FAMILY_H_
