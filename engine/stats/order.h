// Helpers for the classes that compute quantiles: an integer key that orders doubles, and the rank
// of a quantile.

#ifndef MANYRUN_ENGINE_STATS_ORDER_H_
#define MANYRUN_ENGINE_STATS_ORDER_H_

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace manyrun {

// An integer that is ordered as `x` is, and equal for both zeros. Dropping its low bits groups
// numbers into half-open buckets whose width follows their magnitude.
inline uint64_t OrderedBits(double x) {
  constexpr uint64_t kSign = uint64_t{1} << 63;
  const auto bits = std::bit_cast<uint64_t>(x);
  const uint64_t negative = -(bits >> 63);
  return kSign + (((bits & ~kSign) ^ negative) - negative);
}

inline double FromOrderedBits(uint64_t bits) {
  constexpr uint64_t kZero = uint64_t{1} << 63;
  return bits < kZero ? -std::bit_cast<double>(kZero - bits) : std::bit_cast<double>(bits - kZero);
}

// The rank, from 1, of the smallest of `count` values that has `share` of them at or below it.
inline int64_t QuantileRank(double share, int64_t count) {
  // 0.07 * 100 is a little over 7 in binary, and must not round up to 8.
  const double rank = std::ceil(share * count * (1 - 0x1p-50));
  return std::clamp<int64_t>(static_cast<int64_t>(rank), 1, count);
}

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STATS_ORDER_H_
