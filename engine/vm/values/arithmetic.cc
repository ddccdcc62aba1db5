#include "engine/vm/values/arithmetic.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <string>

#include "engine/process/value.h"
#include "engine/random/portable_math.h"
#include "engine/replication/model_error.h"

namespace manyrun::vm {
namespace {

// The remainder with the sign of `a`. A whole divisor, as for an index or the hour of the day,
// avoids fmod, which is slow. The sum is exact, since any remainder is a double.
double TruncatedRemainder(double a, double b) {
  if (b == 0) FailDivisionByZero();
  if (std::abs(a) < 0x1p53 && std::abs(b) < 0x1p53 && IsWhole(b)) {
    const auto whole = static_cast<int64_t>(a);
    return static_cast<double>(whole % static_cast<int64_t>(b)) + (a - static_cast<double>(whole));
  }
  return std::fmod(a, b);
}

bool SignsDiffer(double remainder, double b) {
  return remainder != 0 && (remainder < 0) != (b < 0);
}

double ParseNumber(const std::string& text) {
  double number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

double UnlessOverflowed(const char* function, double x, double result) {
  if (std::isinf(result) && std::isfinite(x)) Fail("{}({}) is too large", function, x);
  return result;
}

void CheckNotPole(const char* what, double x) {
  if (x <= 0 && x == std::floor(x)) FailBadNumber(what, "above 0, or else not whole", x);
}

int64_t BitsOf(double number) {
  if (!IsWhole(number) || std::abs(number) > 0x1p53) {
    FailBadNumber("an operand of `&`, `|` or `^`", "a whole number within 2 ** 53", number);
  }
  return static_cast<int64_t>(number);
}

}  // namespace

void FailDivisionByZero() { throw ModelError{"division by zero", "", ModelError::kUndefined}; }

void FailBadNumber(const char* what, const char* rule, double number) {
  throw ModelError{fmt::format("{} must be {}, but is {}", what, rule, Show(number)), "",
                   std::isnan(number) ? ModelError::kUndefined : ModelError::kPlain};
}

double Modulo(double a, double b) {
  const double remainder = TruncatedRemainder(a, b);
  return SignsDiffer(remainder, b) ? remainder + b : remainder;
}

double FloorDivide(double a, double b) {
  const double remainder = TruncatedRemainder(a, b);
  const double quotient = (a - remainder) / b - (SignsDiffer(remainder, b) ? 1 : 0);
  // The quotient is whole, apart from rounding in the division.
  const double below = std::floor(quotient);
  return quotient - below > 0.5 ? below + 1 : below;
}

double Power(double base, double exponent) {
  if (exponent == 0.5 && base > 0) return std::sqrt(base);
  const double result = exponent == 2 ? base * base : portable::Pow(base, exponent);
  if (std::isfinite(result) || !std::isfinite(base) || !std::isfinite(exponent)) return result;
  if (base == 0) FailDivisionByZero();
  Fail(std::isnan(result) ? "({}) ** {} is not a real number" : "{} ** {} is too large", base,
       exponent);
}

// Scaling rounds too, and so may make a half of what is not one: round(2.675, 2) is 2.67. Such a
// number is converted to text and back.
double RoundToDigits(double number, double digits) {
  if (!IsWhole(digits)) FailBadNumber("the number of digits", "whole", digits);
  if (!std::isfinite(number) || digits > 323) return number;
  constexpr std::array kPowersOfTen = {1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
  if (digits >= 0 && digits < kPowersOfTen.size()) {
    const double scale = kPowersOfTen[static_cast<int>(digits)];
    const double scaled = number * scale;
    const double whole = std::rint(scaled);
    if (std::abs(scaled) < 0x1p52 && std::abs(scaled - whole) < 0.5) return whole / scale;
  }
  if (digits >= 0) return ParseNumber(fmt::format("{:.{}f}", number, static_cast<int>(digits)));
  if (digits < -308) return 0;
  const double unit = ParseNumber(fmt::format("1e{}", static_cast<int>(-digits)));
  return number - std::remainder(number, unit);
}

double Sqrt(double x) {
  if (x < 0) FailBadNumber("the argument of sqrt", "0 or more", x);
  return std::sqrt(x);
}

double Exp(double x) { return UnlessOverflowed("exp", x, portable::Exp(x)); }

double Log(double x) {
  if (x <= 0) FailBadNumber("the argument of log", "above 0", x);
  return portable::Log(x);
}

double Sin(double x) {
  if (std::isinf(x)) FailBadNumber("the argument of sin", "finite", x);
  return portable::Sin(x);
}

double Cos(double x) {
  if (std::isinf(x)) FailBadNumber("the argument of cos", "finite", x);
  return portable::Cos(x);
}

double Tan(double x) {
  if (std::isinf(x)) FailBadNumber("the argument of tan", "finite", x);
  return portable::Tan(x);
}

double Asin(double x) {
  if (std::abs(x) > 1) FailBadNumber("the argument of asin", "from -1 to 1", x);
  return portable::Asin(x);
}

double Acos(double x) {
  if (std::abs(x) > 1) FailBadNumber("the argument of acos", "from -1 to 1", x);
  return portable::Acos(x);
}

double Log10(double x) {
  if (x <= 0) FailBadNumber("the argument of log10", "above 0", x);
  return portable::Log10(x);
}

double Log2(double x) {
  if (x <= 0) FailBadNumber("the argument of log2", "above 0", x);
  return portable::Log2(x);
}

double Log1p(double x) {
  if (x <= -1) FailBadNumber("the argument of log1p", "above -1", x);
  return portable::Log1p(x);
}

double GammaFunction(double x) {
  CheckNotPole("the argument of gamma", x);
  return UnlessOverflowed("gamma", x, portable::GammaFunction(x));
}

double LogGamma(double x) {
  if (std::isfinite(x)) CheckNotPole("the argument of lgamma", x);
  return UnlessOverflowed("lgamma", x, portable::LogGamma(x));
}

double Atan(double x) { return portable::Atan(x); }
double Sinh(double x) { return UnlessOverflowed("sinh", x, portable::Sinh(x)); }
double Cosh(double x) { return UnlessOverflowed("cosh", x, portable::Cosh(x)); }
double Tanh(double x) { return portable::Tanh(x); }
double Expm1(double x) { return UnlessOverflowed("expm1", x, portable::Expm1(x)); }
double Erf(double x) { return portable::Erf(x); }
double Atan2(double y, double x) { return portable::Atan2(y, x); }
double Hypot(double a, double b) { return portable::Hypot(a, b); }

double BitAnd(double a, double b) { return static_cast<double>(BitsOf(a) & BitsOf(b)); }
double BitOr(double a, double b) { return static_cast<double>(BitsOf(a) | BitsOf(b)); }
double BitXor(double a, double b) { return static_cast<double>(BitsOf(a) ^ BitsOf(b)); }

std::array<int64_t, 3> WholeRange(double start, double stop, double step) {
  constexpr double kLargest = int64_t{1} << kExactBits;
  const auto whole = [](double number) {
    if (!IsWhole(number)) FailBadNumber("an argument of range", "a whole number", number);
    if (std::abs(number) > kLargest)
      FailBadNumber("an argument of range", "within 2 ** 53", number);
    return static_cast<int64_t>(number);
  };
  // A huge stop stands for "no end", and counting by ones never gets that far.
  if (std::abs(step) == 1 && std::abs(start) < kLargest / 2 && std::isfinite(stop)) {
    stop = std::clamp(stop, -kLargest, kLargest);
  }
  const std::array range = {whole(start), whole(stop), whole(step)};
  if (step == 0) Fail("the step of a range cannot be 0");
  return range;
}

}  // namespace manyrun::vm
