#include "engine/experiment/plan/sweep_values.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <iterator>
#include <random>
#include <utility>

#include "engine/bytecode/datum.h"
#include "engine/experiment/plan/message_text.h"

namespace manyrun {
namespace {

constexpr size_t kLongestListName = 40;

double RoundToDecimals(double x, int decimals) {
  char text[700];  // A double has at most 309 digits before its point, and needs 340 after.
  const char* const end =
      std::to_chars(text, std::end(text), x, std::chars_format::fixed, decimals).ptr;
  std::from_chars(text, end, x);
  return x + 0.0;  // Not -0.
}

// The fewest decimal places with which `x` can be written.
int Decimals(double x) {
  int decimals = 0;
  while (RoundToDecimals(x, decimals) != x) ++decimals;
  return decimals;
}

}  // namespace

absl::StatusOr<std::vector<double>> SweepValues(const SweepRange& range, const std::string& place,
                                                int64_t most) {
  const auto [from, to, step] = range;
  if (!std::isfinite(to - from) || !std::isfinite(step) || step == 0) {
    return SpecError("{}: from, to and step must be finite, and step not 0", place);
  }
  const double steps = (to - from) / step;
  if (steps < 0) {
    return SpecError("{}: from {} to {} by {} has no values", place, from, to, step);
  }
  if (steps >= most) return LimitError("scenarios (--max-scenarios)", most);

  const int decimals = std::max(Decimals(from), Decimals(step));
  std::vector<double> values;
  // The quotient may have come out a little low, so one more is tried.
  for (int64_t i = 0; i <= static_cast<int64_t>(steps) + 1; ++i) {
    const double value = RoundToDecimals(from + i * step, decimals);
    const double steps_past_end = (value - to) / step;
    if (steps_past_end > 1e-9) break;
    values.push_back(steps_past_end > -1e-9 ? to + 0.0 : value);
  }
  return values;
}

absl::StatusOr<std::vector<double>> SampleValues(const SampleRange& range, const std::string& place,
                                                 int64_t points, uint64_t seed) {
  const double stratum = (range.high - range.low) / points;
  if (!(std::isfinite(stratum) && stratum > 0)) {
    return SpecError("{}: must run from a lower to a higher finite number", place);
  }
  // At least 20 round values fit in a stratum.
  int decimals = 0;
  for (double fit = stratum; fit < 20; fit *= 10) ++decimals;

  // The C++ standard fixes the output of seed_seq and the generator, but not that of its
  // distributions or of std::shuffle, so those are not used.
  std::vector<uint32_t> key = {static_cast<uint32_t>(seed), static_cast<uint32_t>(seed >> 32)};
  for (const unsigned char c : range.parameter) key.push_back(c);
  std::seed_seq sequence(key.begin(), key.end());
  std::mt19937_64 generator(sequence);

  std::vector<double> values;
  for (int64_t i = 0; i < points; ++i) {
    // Far enough from the stratum's edges to stay inside when rounded.
    const double within = 0.03 + 0.94 * (generator() >> 11) * 0x1p-53;
    values.push_back(RoundToDecimals(range.low + (i + within) * stratum, decimals));
    std::swap(values.back(), values[generator() % values.size()]);
  }
  return values;
}

std::string ValueName(const ParameterValue& value, size_t index) {
  const std::string name = ValueText(value, kLongestListName);
  return name.size() <= kLongestListName ? name : fmt::format("#{}", index + 1);
}

}  // namespace manyrun
