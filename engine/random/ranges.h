// Bounds and range checks for the distributions' Accepts functions. Each check is false for NaN.

#ifndef MANYRUN_ENGINE_RANDOM_RANGES_H_
#define MANYRUN_ENGINE_RANDOM_RANGES_H_

#include <cstdint>

namespace manyrun::dist::internal {

// Parameters within these bounds leave room to multiply by any standard variate.
inline constexpr double kHuge = 1e300;
inline constexpr double kTiny = 1e-300;
// Whole numbers up to this, and their sums and differences, are exact.
inline constexpr double kMaxCount = 1e15;

constexpr bool Within(double x, double low, double high) { return low <= x && x <= high; }

constexpr bool IsWholeWithin(double x, double low, double high) {
  return Within(x, low, high) && static_cast<double>(static_cast<int64_t>(x)) == x;
}

constexpr bool IsInterval(double low, double high) {
  return -kHuge <= low && Within(high, low, kHuge);
}

}  // namespace manyrun::dist::internal

#endif  // MANYRUN_ENGINE_RANDOM_RANGES_H_
