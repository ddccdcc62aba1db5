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

// A number in each of the strata [i, i + 1), shuffled.
std::vector<double> ShuffledStrata(std::string_view name, int64_t points, uint64_t seed) {
  // The C++ standard fixes the output of seed_seq and the generator, but not that of its
  // distributions or of std::shuffle, so those are not used.
  std::vector<uint32_t> key = {static_cast<uint32_t>(seed), static_cast<uint32_t>(seed >> 32)};
  for (const unsigned char c : name) key.push_back(c);
  std::seed_seq sequence(key.begin(), key.end());
  std::mt19937_64 generator(sequence);

  std::vector<double> places;
  for (int64_t i = 0; i < points; ++i) {
    // Far enough from the stratum's edges to stay inside when rounded.
    const double within = 0.03 + 0.94 * (generator() >> 11) * 0x1p-53;
    places.push_back(i + within);
    std::swap(places.back(), places[generator() % places.size()]);
  }
  return places;
}

}  // namespace

double RoundToDecimals(double x, int decimals) {
  char text[700];  // A double has at most 309 digits before its point, and needs 340 after.
  const char* const end =
      std::to_chars(text, std::end(text), x, std::chars_format::fixed, decimals).ptr;
  std::from_chars(text, end, x);
  return x + 0.0;  // Not -0.
}

int Decimals(double x) {
  int decimals = 0;
  while (RoundToDecimals(x, decimals) != x) ++decimals;
  return decimals;
}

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

absl::StatusOr<std::vector<ParameterValue>> SampleValues(const SampleRange& range,
                                                         const std::string& place, int64_t points,
                                                         uint64_t seed) {
  const double stratum = (range.high - range.low) / points;
  if (range.choices.empty() && !(std::isfinite(stratum) && stratum > 0)) {
    return SpecError("{}: must run from a lower to a higher finite number", place);
  }
  const double step = range.step.value_or(1);
  const double levels = range.choices.empty()
                            ? std::floor((range.high - range.low) / step + 1e-9) + 1
                            : static_cast<double>(range.choices.size());
  if (range.step && !(step > 0 && std::isfinite(step) && std::isfinite(levels))) {
    return SpecError("{}: step must be above 0, not {}", place, step);
  }
  int decimals = 0;
  if (range.step) {
    decimals = std::max(Decimals(range.low), Decimals(step));
  } else if (range.choices.empty()) {
    for (double fit = stratum; fit < 20; fit *= 10)
      ++decimals;  // 20 round values fit in a stratum.
  }

  std::vector<ParameterValue> values;
  for (const double at : ShuffledStrata(range.parameter, points, seed)) {
    const double level = std::floor(at / points * levels);
    if (!range.choices.empty()) {
      values.push_back(range.choices[static_cast<size_t>(level)]);
    } else {
      values.emplace_back(
          RoundToDecimals(range.low + (range.step ? level * step : at * stratum), decimals));
    }
  }
  return values;
}

std::string ValueName(const ParameterValue& value, size_t index) {
  const std::string name = ValueText(value, kLongestListName);
  return name.size() <= kLongestListName ? name : fmt::format("#{}", index + 1);
}

}  // namespace manyrun
