#include "engine/study/search/variable.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

namespace manyrun::search {

int64_t Variable::levels() const {
  if (!choices.empty()) return std::ssize(choices);
  if (low == high) return 1;
  if (step == 0) return 0;
  // The slack keeps the last level of a range such as 0 to 0.3 by 0.1.
  return static_cast<int64_t>(std::min((high - low) / step + 1e-9, 0x1p53)) + 1;
}

double Variable::ValueAt(int64_t level) const {
  return choices.empty() ? std::min(low + static_cast<double>(level) * step, high) : choices[level];
}

int64_t Variable::LevelOf(double value) const {
  const int64_t last = levels() - 1;
  if (last <= 0) return 0;
  if (choices.empty()) {
    return std::llround(std::clamp((value - low) / step, 0.0, static_cast<double>(last)));
  }
  const int64_t above =
      std::lower_bound(choices.begin() + 1, choices.end() - 1, value) - choices.begin();
  return value - choices[above - 1] <= choices[above] - value ? above - 1 : above;
}

double Variable::Quantile(double share) const {
  const int64_t count = levels();
  if (count == 0) return share >= 1 ? high : std::min(low + share * (high - low), high);
  return ValueAt(std::min(static_cast<int64_t>(share * static_cast<double>(count)), count - 1));
}

absl::Status CheckVariables(const std::vector<Variable>& variables) {
  if (variables.empty() || std::ssize(variables) > kMostVariables) {
    return absl::InvalidArgumentError(fmt::format("a study can vary from 1 to {} values, not {}",
                                                  kMostVariables, variables.size()));
  }
  // Squares of larger numbers would overflow.
  const auto is_moderate = [](double x) { return std::abs(x) <= 1e100; };
  for (size_t i = 0; i < variables.size(); ++i) {
    const auto& [low, high, step, choices, ordered] = variables[i];
    const bool is_valid =
        choices.empty()
            ? is_moderate(low) && is_moderate(high) && is_moderate(step) && low <= high &&
                  step >= 0 && ordered
            : std::ranges::all_of(choices, is_moderate) &&
                  std::ranges::adjacent_find(choices, std::greater_equal()) == choices.end();
    if (!is_valid) {
      return absl::InvalidArgumentError(fmt::format(
          "variable {} needs a rising range or rising choices, within 1e100 of 0", i + 1));
    }
  }
  return absl::OkStatus();
}

}  // namespace manyrun::search
