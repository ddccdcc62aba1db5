// Comparing doubles by their bit patterns, for hot paths.

#ifndef MANYRUN_ENGINE_KERNEL_ORDINAL_H_
#define MANYRUN_ENGINE_KERNEL_ORDINAL_H_

#include <bit>
#include <cstdint>
#include <limits>

namespace manyrun {

// From +0 up to infinity, doubles are ordered as their bits are when read as signed integers, and
// negative doubles come before all of those. An integer comparison takes half the instructions and
// has a third of the latency.
constexpr int64_t Ordinal(double number) { return std::bit_cast<int64_t>(number); }
constexpr double FromOrdinal(int64_t ordinal) { return std::bit_cast<double>(ordinal); }

// Whether a number lies from +0 up to infinity, with or without infinity itself. Both are false for
// -0 and for NaN.
constexpr bool IsFromZero(double number) {
  return std::bit_cast<uint64_t>(number) <=
         std::bit_cast<uint64_t>(std::numeric_limits<double>::infinity());
}
constexpr bool IsFiniteFromZero(double number) {
  return std::bit_cast<uint64_t>(number) <
         std::bit_cast<uint64_t>(std::numeric_limits<double>::infinity());
}

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_KERNEL_ORDINAL_H_
