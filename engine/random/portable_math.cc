#include "engine/random/portable_math.h"

#include <sleef.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <optional>

#include "engine/random/vector_math-inl.h"
#include "hwy/highway.h"

// SLEEF's "cinz ... purec" functions are plain C without fused multiply-add, and so the same
// everywhere. Exp and Log are behind many draws, and are written out because that is much faster.

namespace manyrun::portable {
namespace {

namespace lanes = manyrun::HWY_NAMESPACE;
namespace hn = hwy::HWY_NAMESPACE;

constexpr lanes::OneLane kOneLane;

constexpr int kExpStepBits = 7;
constexpr int kExpSteps = 1 << kExpStepBits;

struct TwoPart {
  double high;
  double low;
};

// 2^(i / kExpSteps), from the series of exp in fixed point with 63 bits after the point.
constexpr auto kPowersOfTwo = [] {
  constexpr __uint128_t kLn2 = 0x58b90bfbe8e7bcd6;
  std::array<TwoPart, kExpSteps> table = {};
  for (int i = 0; i < kExpSteps; ++i) {
    const __uint128_t x = kLn2 * i / kExpSteps;
    uint64_t sum = 0;
    for (uint64_t n = 1, term = uint64_t{1} << 63; term != 0; ++n) {
      sum += term;
      term = static_cast<uint64_t>((term * x >> 63) / n);
    }
    const uint64_t low = sum % (1 << 11);
    table[i] = {static_cast<double>(sum - low) * 0x1p-63, static_cast<double>(low) * 0x1p-63};
  }
  return table;
}();

// The number fraction * 2^twos.
struct Scaled {
  double fraction;
  int64_t twos;
};

inline Scaled ScaledExp(double x) {
  // x = k ln(2) / kExpSteps + r. Adding kRounder rounds k, and leaves it in the low bits.
  constexpr double kRounder = 0x1.8p52;
  const double rounded = x * (kExpSteps * std::numbers::log2e) + kRounder;
  const double k = rounded - kRounder;
  const int64_t steps = std::bit_cast<int64_t>(rounded) - std::bit_cast<int64_t>(kRounder);
  const double r = x - k * (lanes::kLn2High / kExpSteps) - k * (lanes::kLn2Low / kExpSteps);
  const double r2 = r * r;
  const double expm1_r =
      r + r2 * (1.0 / 2 + r * (1.0 / 6)) + r2 * r2 * (1.0 / 24 + r * (1.0 / 120));
  const TwoPart& power = kPowersOfTwo[steps & (kExpSteps - 1)];
  return {power.high + (power.low + power.high * expm1_r), steps >> kExpStepBits};
}

[[gnu::noinline]] double ExtremeExp(double x) {
  if (std::isnan(x)) return x;
  const Scaled result = ScaledExp(std::clamp(x, -750.0, 750.0));
  return std::ldexp(result.fraction, static_cast<int>(result.twos));
}

// The number odd * 2^twos.
struct Dyadic {
  uint64_t odd;
  int twos;
};

Dyadic Factor(double positive) {
  int exponent = 0;
  const auto digits = static_cast<uint64_t>(std::frexp(positive, &exponent) * 0x1p53);
  const int zeros = std::countr_zero(digits);
  return {digits >> zeros, exponent - 53 + zeros};
}

// The number digits * 2^twos, with the top bit of `digits` set. Products are truncated to 128 bits,
// so they are exact if they fit.
struct Wide {
  __uint128_t digits;
  int64_t twos;
};

Wide Widen(Dyadic x) {
  const int shift = 64 + std::countl_zero(x.odd);
  return {__uint128_t{x.odd} << shift, x.twos - shift};
}

Wide Reciprocal(Dyadic x) {
  if (x.odd == 1) return Widen({1, -x.twos});
  // Long division of 2^(127 + width), by halves.
  const int width = static_cast<int>(std::bit_width(x.odd));
  const __uint128_t high = __uint128_t{1} << (63 + width);
  return {(high / x.odd) << 64 | ((high % x.odd) << 64) / x.odd, -x.twos - 127 - width};
}

Wide Times(const Wide& a, const Wide& b) {
  const auto high = [](__uint128_t x) { return x >> 64; };
  const auto low = [](__uint128_t x) -> __uint128_t { return static_cast<uint64_t>(x); };
  const __uint128_t left = high(a.digits) * low(b.digits);
  const __uint128_t right = low(a.digits) * high(b.digits);
  const __uint128_t middle = low(left) + low(right) + high(low(a.digits) * low(b.digits));
  const __uint128_t top = high(a.digits) * high(b.digits) + high(left) + high(right) + high(middle);
  if (top >> 127 != 0) return {top, a.twos + b.twos + 128};
  return {top << 1 | low(middle) >> 63, a.twos + b.twos + 127};
}

// Rounds to the nearest double, with ties to even.
double Narrow(const Wide& x) {
  const int64_t unit = std::max<int64_t>(x.twos + 128 - 53, -1074);  // The last place's exponent.
  const int64_t dropped = unit - x.twos;
  if (dropped > 128) return 0;
  const auto halves = static_cast<uint64_t>(x.digits >> (dropped - 1));
  const bool is_past_half = x.digits << (129 - dropped) != 0;
  const bool rounds_up = halves % 2 != 0 && (is_past_half || halves % 4 == 3);
  const uint64_t units = halves / 2 + (rounds_up ? 1 : 0);
  return std::ldexp(static_cast<double>(units), static_cast<int>(std::min<int64_t>(unit, 1024)));
}

// base^exponent for a finite positive base other than 1, if that is a whole power of the base or
// of an exact root of it. SLEEF may miss it by a unit, and then `10 ** -5 == 1e-5` would be false.
std::optional<double> RationalPow(double base, double exponent) {
  Dyadic x = Factor(base);
  for (; exponent != std::floor(exponent); exponent *= 2) {
    const auto root = static_cast<uint64_t>(std::sqrt(static_cast<double>(x.odd)));
    if (root * root != x.odd || x.twos % 2 != 0) return std::nullopt;
    x = {root, x.twos / 2};
  }
  // The error grows with the exponent. Here it is still 2^-40 of the last place.
  if (std::abs(exponent) > 0x1p32) return std::nullopt;
  const auto count = static_cast<uint64_t>(std::abs(exponent));
  if (count == 0) return 1;
  const Wide factor = exponent < 0 ? Reciprocal(x) : Widen(x);
  Wide power = factor;
  for (uint64_t bit = std::bit_floor(count) / 2; bit != 0; bit /= 2) {
    power = Times(power, power);
    if ((count & bit) != 0) power = Times(power, factor);
  }
  return Narrow(power);
}

}  // namespace

double Exp(double x) {
  if (!(std::abs(x) < 700)) [[unlikely]] {
    return ExtremeExp(x);
  }
  const Scaled result = ScaledExp(x);
  return std::bit_cast<double>(std::bit_cast<int64_t>(result.fraction) + (result.twos << 52));
}

[[gnu::flatten]] void ExpInPlace(std::span<double> values) {
  for (double& x : values) x = Exp(x);
}

double Expm1(double x) { return x > 700 ? Exp(x) : Sleef_cinz_expm1d1_u10purec(x); }

// HWY_ATTR gives a function the target options of the Highway code that is inlined into it. On Arm
// these differ from the defaults.
HWY_ATTR double Log(double x) {
  if (!(x > 0 && std::isnormal(x))) [[unlikely]] {
    return Sleef_cinz_logd1_u10purec(x);
  }
  return hn::GetLane(lanes::Log(kOneLane, hn::Set(kOneLane, x)));
}

// SLEEF overflows past 1e307.
double Log1p(double x) { return x > 1e300 ? Log(x) : Sleef_cinz_log1pd1_u10purec(x); }

double Pow(double base, double exponent) {
  if (exponent == 2) return base * base;
  if (exponent == 0.5 && base > 0) return std::sqrt(base);
  const double size = std::abs(base);
  const bool is_real = base > 0 || exponent == std::floor(exponent);
  if (is_real && std::isfinite(size) && size != 0 && size != 1 && std::isfinite(exponent)) {
    if (const std::optional<double> power = RationalPow(size, exponent)) {
      return base < 0 && static_cast<int64_t>(exponent) % 2 != 0 ? -*power : *power;
    }
  }
  return Sleef_cinz_powd1_u10purec(base, exponent);
}

double Sin(double x) { return Sleef_cinz_sind1_u10purec(x); }

double Cos(double x) { return Sleef_cinz_cosd1_u10purec(x); }

double Tan(double x) { return Sleef_cinz_tand1_u10purec(x); }

double Asin(double x) { return Sleef_cinz_asind1_u10purec(x); }

double Acos(double x) { return Sleef_cinz_acosd1_u10purec(x); }

double Atan(double x) { return Sleef_cinz_atand1_u10purec(x); }

double Log10(double x) { return Sleef_cinz_log10d1_u10purec(x); }

double Log2(double x) { return Sleef_cinz_log2d1_u10purec(x); }

double Erf(double x) { return Sleef_cinz_erfd1_u10purec(x); }

double LogGamma(double x) { return Sleef_cinz_lgammad1_u10purec(x); }

double Tanh(double x) { return Sleef_cinz_tanhd1_u10purec(x); }

double Atan2(double y, double x) { return Sleef_cinz_atan2d1_u10purec(y, x); }

double Hypot(double x, double y) { return Sleef_cinz_hypotd1_u05purec(x, y); }

// SLEEF overflows past 709, a little before the result does.
double Cosh(double x) {
  if (!(std::abs(x) > 709)) return Sleef_cinz_coshd1_u10purec(x);
  const double root = Exp(std::abs(x) / 2);
  return root / 2 * root;
}

double Sinh(double x) {
  return std::abs(x) > 709 ? std::copysign(Cosh(x), x) : Sleef_cinz_sinhd1_u10purec(x);
}

double GammaFunction(double x) { return Sleef_cinz_tgammad1_u10purec(x); }

double NormalCdf(double z) {
  if (std::abs(z) > 40) return z > 0 ? 1 : 0;
  return Sleef_cinz_erfcd1_u15purec(-z / std::numbers::sqrt2) / 2;
}

HWY_ATTR double NormalQuantile(double p) {
  return hn::GetLane(lanes::NormalQuantile(kOneLane, hn::Set(kOneLane, p)));
}

}  // namespace manyrun::portable
