#ifndef MANYRUN_ENGINE_KERNEL_ORDINAL_H_
#define MANYRUN_ENGINE_KERNEL_ORDINAL_H_

#include <bit>
#include <cstdint>
#include <limits>

namespace manyrun {

// From +0 up to infinity, doubles are in the order of their bits, and all below come before them.
// Comparing those as integers takes a processor half the work and a third of the time.
constexpr int64_t Ordinal(double number) { return std::bit_cast<int64_t>(number); }
constexpr double FromOrdinal(int64_t ordinal) { return std::bit_cast<double>(ordinal); }

// These are false for -0, too.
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
