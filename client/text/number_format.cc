#include "client/text/number_format.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace manyrun::client {
namespace {

constexpr int kCertainDigits = 6;
constexpr int kMaxDigits = 15;

// The power of ten of the first digit.
int Magnitude(double value) { return static_cast<int>(std::floor(std::log10(std::abs(value)))); }

bool IsWhole(double value) { return std::abs(value) < 1e15 && value == std::trunc(value); }

}  // namespace

std::string Exact(double value) { return fmt::to_string(value); }

int DecimalsFor(double value, double uncertainty) {
  if (!std::isfinite(value)) return 0;
  const int most = value == 0 ? 0 : kMaxDigits - 1 - Magnitude(value);
  if (uncertainty > 0 && std::isfinite(uncertainty)) {
    // From 0.0995 up it rounds to 0.10, not 0.100.
    const int decimals =
        1 - Magnitude(uncertainty) - (Magnitude(uncertainty / 0.995) > Magnitude(uncertainty));
    if (value == 0 || decimals <= most) return decimals;
  }
  if (IsWhole(value)) return 0;
  const std::string digits = fmt::format("{:.{}e}", std::abs(value), kCertainDigits - 1);
  const int last_digit = digits.find_last_not_of("0.", digits.find('e') - 1);
  return std::max(last_digit - 1, 0) - std::stoi(digits.substr(digits.find('e') + 1));
}

std::string Rounded(double value, int decimals) {
  if (!std::isfinite(value)) return Exact(value);
  if (decimals < 0) {
    const double unit = std::pow(10.0, -decimals);
    const double rounded = std::round(value / unit) * unit;
    if (std::isfinite(rounded)) value = rounded;
  }
  if (std::abs(value) < 0.5 * std::pow(10.0, -decimals)) value = 0;  // Avoids "-0.0".
  if (std::abs(value) >= 1e12 || (decimals > 8 && std::abs(value) < 1e-4)) {
    if (value == 0) return "0";
    return fmt::format("{:.{}e}", value, std::clamp(Magnitude(value) + decimals, 0, kMaxDigits));
  }
  return fmt::format("{:.{}f}", value + 0.0, std::clamp(decimals, 0, kMaxDigits + 4));
}

std::string Observed(double value, int decimals) {
  return Rounded(value, IsWhole(value) ? 0 : decimals);
}

std::string Significant(double value, int digits) {
  if (std::abs(value) >= std::pow(10.0, digits - 1) && std::abs(value) < 1e12) {
    return Rounded(value, 0);
  }
  return fmt::format("{:.{}g}", value, digits);
}

IntervalText Interval(double mean, std::optional<double> half_width) {
  if (!half_width) return {Significant(mean, 4), ""};
  const int decimals = DecimalsFor(mean, *half_width);
  const std::string margin = Rounded(*half_width, decimals);
  const bool is_certain = margin.find_first_not_of("0.") == std::string::npos;
  return {Rounded(mean, decimals), is_certain ? "" : " ± " + margin};
}

std::string Grouped(uint64_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string Counted(uint64_t count, const std::string& noun) {
  return fmt::format("{} {}{}", Grouped(count), noun, count == 1 ? "" : "s");
}

std::string Percent(double share) { return fmt::format("{:.10g}%", share * 100); }

std::string Duration(double seconds) {
  const auto whole = static_cast<int64_t>(std::ceil(std::min(seconds, 1e15)));
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  if (whole < 48 * 3600) return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
  return Counted(whole / (24 * 3600), "day");
}

}  // namespace manyrun::client
