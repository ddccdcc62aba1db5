// The core of portable::Exp. It has no branches, so that the compiler can vectorise a loop over it.

#ifndef MANYRUN_ENGINE_RANDOM_SCALED_EXP_H_
#define MANYRUN_ENGINE_RANDOM_SCALED_EXP_H_

#include <array>
#include <bit>
#include <cstdint>
#include <numbers>

namespace manyrun::portable {

// Their sum is ln 2. The first has few enough bits for its product with an exponent to be exact.
inline constexpr double kLn2High = 0x1.62e42feep-1;
inline constexpr double kLn2Low = 0x1.a39ef35793c76p-33;

// Within this distance of 0, exp(x) is a normal number.
inline constexpr double kModerateExponent = 700;

inline constexpr int kExpStepBits = 7;
inline constexpr int kExpSteps = 1 << kExpStepBits;

struct TwoPart {
  double high;
  double low;
};

// 2^(i / kExpSteps), from the series of exp in fixed point with 63 bits after the point.
inline constexpr auto kPowersOfTwo = [] {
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
  // The number must be normal.
  double Normal() const {
    return std::bit_cast<double>(std::bit_cast<int64_t>(fraction) + (twos << 52));
  }

  double fraction;
  int64_t twos;
};

// The whole number of steps of ln(2) / kExpSteps that is nearest to an argument of exp.
struct ExpSteps {
  // Adding kRounder rounds the number, and leaves it in the low bits.
  static constexpr double kRounder = 0x1.8p52;

  explicit ExpSteps(double x) {
    const double rounded = x * (kExpSteps * std::numbers::log2e) + kRounder;
    k = rounded - kRounder;
    count = std::bit_cast<int64_t>(rounded) - std::bit_cast<int64_t>(kRounder);
  }

  // Their length, in parts. The first is exact.
  double high() const { return k * (kLn2High / kExpSteps); }
  double low() const { return k * (kLn2Low / kExpSteps); }
  const TwoPart& power() const { return kPowersOfTwo[count & (kExpSteps - 1)]; }

  double k;
  int64_t count;
};

// `x` must lie within 750 of 0.
[[gnu::always_inline]] inline Scaled ScaledExp(double x) {
  const ExpSteps steps(x);
  const double r = x - steps.high() - steps.low();
  const double r2 = r * r;
  const double expm1_r =
      r + r2 * (1.0 / 2 + r * (1.0 / 6)) + r2 * r2 * (1.0 / 24 + r * (1.0 / 120));
  const TwoPart& power = steps.power();
  return {power.high + (power.low + power.high * expm1_r), steps.count >> kExpStepBits};
}

}  // namespace manyrun::portable

#endif  // MANYRUN_ENGINE_RANDOM_SCALED_EXP_H_
