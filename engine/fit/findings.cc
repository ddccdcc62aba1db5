#include "engine/fit/findings.h"

#include <fmt/format.h>

#include <cmath>

#include "absl/strings/numbers.h"
#include "engine/random/portable_math.h"

namespace manyrun::fit {

void Fitted::SetLikelihood(double value, double parameter_count, double sample_size) {
  log_likelihood = value;
  bic = parameter_count * portable::Log(sample_size) - 2 * value;
  aic = 2 * parameter_count - 2 * value;
}

double WithDigits(double value, int digits) {
  double rounded = 0;
  return absl::SimpleAtod(fmt::format("{:.{}g}", value, digits), &rounded) ? rounded : value;
}

std::string NumberCode(double value) { return fmt::format("{}", value + 0.0); }

std::string ListCode(std::span<const double> values) {
  return fmt::format("[{}]", fmt::join(values, ", "));
}

std::string NumberWords(double value) {
  return NumberCode(std::abs(value) >= 100 ? std::round(value) : WithDigits(value, 3));
}

}  // namespace manyrun::fit
