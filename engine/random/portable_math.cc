#include "engine/random/portable_math.h"

#include <sleef.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <optional>

#include "engine/random/scaled_exp.h"
#include "engine/random/vector_math-inl.h"
#include "hwy/highway.h"

// SLEEF's "cinz ... purec" functions are plain C without fused multiply-add, and so the same
// everywhere. Exp and Log are behind many draws, and are written out because that is much faster.

namespace manyrun::portable {
namespace {

namespace lanes = manyrun::HWY_NAMESPACE;
namespace hn = hwy::HWY_NAMESPACE;

constexpr lanes::OneLane kOneLane;

[[gnu::noinline]] double ExtremeExp(double x) {
  if (std::isnan(x)) return x;
  const Scaled result = ScaledExp(std::clamp(x, -750.0, 750.0));
  return std::ldexp(result.fraction, static_cast<int>(result.twos));
}

constexpr int kLogStepBits = 7;

struct LogStep {
  double inverse;  // About 1 over the middle of the step, in 11 bits.
  TwoPart log;     // -ln(inverse), whose high part is a multiple of 2^-32.
};

// For equal steps from 1 to 2, from the series of 2 atanh(z) in fixed point with 100 bits after the
// point.
constexpr auto kLogSteps = [] {
  constexpr int kSteps = 1 << kLogStepBits;
  constexpr int kOne = 1 << 11;
  std::array<LogStep, kSteps> table = {};
  for (int i = 0; i < kSteps; ++i) {
    const int inverse = (4 * kOne * kSteps / (2 * (kSteps + i) + 1) + 1) / 2;
    const __uint128_t above = kOne - inverse;
    const __uint128_t below = kOne + inverse;
    __uint128_t sum = 0;
    for (__uint128_t n = 1, power = (above << 101) / below; power != 0; n += 2) {
      sum += power / n;
      power = power * above * above / (below * below);
    }
    const __uint128_t low = sum % (__uint128_t{1} << 68);
    table[i] = {static_cast<double>(inverse) / kOne,
                {static_cast<double>(sum - low) * 0x1p-100, static_cast<double>(low) * 0x1p-100}};
  }
  return table;
}();

// `x` cut short to so many significant bits.
double Leading(double x, int bits) {
  return std::bit_cast<double>(std::bit_cast<uint64_t>(x) & ~uint64_t{0} << (53 - bits));
}

// The logarithm of a positive normal number, to within 1e-19. The high part has 26 bits.
inline TwoPart PreciseLog(double x) {
  constexpr uint64_t kFraction = (uint64_t{1} << 52) - 1;
  const auto bits = std::bit_cast<uint64_t>(x);
  const auto twos = static_cast<double>(static_cast<int64_t>(bits >> 52) - 1023);
  const double m = std::bit_cast<double>((bits & kFraction) | std::bit_cast<uint64_t>(1.0));
  const LogStep& step = kLogSteps[(bits & kFraction) >> (52 - kLogStepBits)];
  // m * inverse = 1 + r. Both parts of r are exact, and so is `high`.
  const double r_high = Leading(m, 21) * step.inverse - 1;
  const double r_low = (m - Leading(m, 21)) * step.inverse;
  const double r = r_high + r_low;
  const double r2 = r * r;
  const double rest = r2 * (-1.0 / 2 + r * (1.0 / 3)) +
                      r2 * r2 * (-1.0 / 4 + r * (1.0 / 5) + r2 * (-1.0 / 6 + r * (1.0 / 7)));
  const double high = twos * kLn2High + step.log.high + r_high;
  const double low = (high - Leading(high, 26)) + (twos * kLn2Low + step.log.low) + r_low;
  return {Leading(high, 26), low + rest};
}

// Ziv's strategy: a quick estimate with spare bits gives the nearest double, unless it lies too
// near the middle between two. SLEEF's pow is within a small part of a unit before its last
// rounding. So with a margin that covers the errors of both, this gives SLEEF's result, or else
// nothing.
inline std::optional<double> QuickPow(double base, double exponent) {
  if (!(base > 0x1p-100 && base < 0x1p100 && std::abs(exponent) <= 8)) return std::nullopt;
  const TwoPart log = PreciseLog(base);
  const double high = Leading(exponent, 26) * log.high;
  const double low = (exponent - Leading(exponent, 26)) * log.high + exponent * log.low;
  const ExpSteps steps(high);
  const double r = (high - steps.high()) + (low - steps.low());
  const double r2 = r * r;
  const double expm1_r = r + (r2 * (1.0 / 2 + r * (1.0 / 6)) +
                              r2 * r2 * (1.0 / 24 + r * (1.0 / 120) + r2 * (1.0 / 720)));
  const TwoPart& power = steps.power();
  const double tail = power.low + power.high * expm1_r;
  // Most of SLEEF's error is that of rounding a factor of s², where e^s is the result's ratio to
  // the nearest power of two. The two errors together are measured to be within 0.035 + 1.1 s²
  // units.
  const int64_t from_power = ((steps.count + kExpSteps / 2) & (kExpSteps - 1)) - kExpSteps / 2;
  const double s = static_cast<double>(from_power) * (std::numbers::ln2 / kExpSteps);
  const double margin = 0x1p-52 * (0.05 + 1.5 * s * s);
  const double fraction = power.high + (tail + margin);
  if (fraction != power.high + (tail - margin)) return std::nullopt;
  return Scaled{fraction, steps.count >> kExpStepBits}.Normal();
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
  if (!(std::abs(x) < kModerateExponent)) [[unlikely]] {
    return ExtremeExp(x);
  }
  return ScaledExp(x).Normal();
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
  if (const std::optional<double> power = QuickPow(base, exponent)) return *power;
  const double size = std::abs(base);
  const bool is_real = base > 0 || exponent == std::floor(exponent);
  if (is_real && std::isfinite(size) && size != 0 && size != 1 && std::isfinite(exponent)) {
    if (const std::optional<double> power = RationalPow(size, exponent)) {
      return base < 0 && static_cast<int64_t>(exponent) % 2 != 0 ? -*power : *power;
    }
  }
#ifdef __SSE2__
  // The same bits, sooner.
  return _mm_cvtsd_f64(Sleef_cinz_powd2_u10sse2(_mm_set1_pd(base), _mm_set1_pd(exponent)));
#else
  return Sleef_cinz_powd1_u10purec(base, exponent);
#endif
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
  const auto lane = hn::Set(kOneLane, p);
  return hn::GetLane(lanes::IsInTail(p) ? lanes::TailQuantile(kOneLane, lane)
                                        : lanes::CentralQuantile(kOneLane, lane));
}

}  // namespace manyrun::portable
