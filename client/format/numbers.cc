#include "client/format/numbers.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>

namespace manyrun::client {
namespace {

constexpr int kCertainDigits = 6;
constexpr int kMaxDigits = 15;

// The power of ten of the first digit.
int Magnitude(double value) { return static_cast<int>(std::floor(std::log10(std::abs(value)))); }

bool IsWhole(double value) { return std::abs(value) < 1e15 && value == std::trunc(value); }

char* WriteSixDigits(uint32_t number, char* out) {
  static constexpr auto kPairs = [] {
    std::array<std::array<char, 2>, 100> pairs{};
    for (int i = 0; i < 100; ++i) pairs[i] = {"0123456789"[i / 10], "0123456789"[i % 10]};
    return pairs;
  }();
  for (const uint32_t pair : {number / 10'000, number / 100 % 100, number % 100}) {
    std::memcpy(out, kPairs[pair].data(), 2);
    out += 2;
  }
  return out;
}

// The point and the decimals of `value`, which is above 0.01 and is not whole. fmt finds the digits
// quickly, but would take as long again to lay them out.
char* WriteFraction(double value, char* out) {
  constexpr int kMostDecimals = 18;
  static constexpr auto kPowersOfTen = [] {
    std::array<uint64_t, kMostDecimals + 1> powers = {1};
    for (size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
    return powers;
  }();
  const auto [digits, exponent] = fmt::detail::dragonbox::to_decimal(value);
  const uint64_t fraction = (digits - static_cast<int64_t>(value) * kPowersOfTen[-exponent]) *
                            kPowersOfTen[kMostDecimals + exponent];
  *out++ = '.';
  char* next = WriteSixDigits(fraction / kPowersOfTen[12], out);
  next = WriteSixDigits(fraction / kPowersOfTen[6] % kPowersOfTen[6], next);
  WriteSixDigits(fraction % kPowersOfTen[6], next);
  return out - exponent;
}

}  // namespace

char* WriteExact(double value, char* out) {
  const double size = std::abs(value);
  if (!(size < 1e15 && (size > 0.01 || size == 0))) {
    return fmt::format_to(out, FMT_COMPILE("{}"), value);
  }
  if (std::signbit(value)) *out++ = '-';
  const auto whole = static_cast<int64_t>(size);
  out = std::to_chars(out, out + kMaxDigits, whole).ptr;
  return static_cast<double>(whole) == size ? out : WriteFraction(size, out);
}

std::string Exact(double value) {
  char text[kMaxExactBytes];
  return {text, WriteExact(value, text)};
}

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
  if (std::abs(value) < 0.5 * std::pow(10.0, -decimals)) value = 0;  // And so never "-0.0".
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
