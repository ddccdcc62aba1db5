#ifndef MANYRUN_ENGINE_VM_RUNTIME_DISTRIBUTION_CACHE_H_
#define MANYRUN_ENGINE_VM_RUNTIME_DISTRIBUTION_CACHE_H_

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <variant>
#include <vector>

#include "engine/bytecode/opcode.h"
#include "engine/random/distributions.h"
#include "engine/replication/model_error.h"

namespace manyrun::vm {

template <typename D, typename... Numbers>
[[noreturn, gnu::cold, gnu::noinline]] void RefuseArguments(Numbers... arguments) {
  throw ModelError{dist::Refusal<D>(std::array<double, D::kArity>{arguments...})};
}

// Fails the model if D does not accept the arguments.
template <typename D, typename... Numbers>
[[gnu::always_inline]] inline D Checked(Numbers... arguments) {
  if (!D::Accepts(arguments...)) [[unlikely]] {
    RefuseArguments<D>(arguments...);
  }
  return D(arguments...);
}

// Caches distributions that are costly to set up, keyed by their arguments. A model has few sets of
// arguments, such as one for each station or class of patient, and uses them in any order.
class DistributionCache {
 public:
  // As Checked. The reference is valid until the next call.
  template <typename D, typename... Numbers>
  [[gnu::always_inline]] const D& Of(Numbers... arguments) {
    uint64_t hash = 0;
    ((hash = (std::rotl(hash, 32) ^ std::bit_cast<uint64_t>(arguments)) * kMultiplier), ...);
    Entry& entry = entries_[hash >> (64 - kIndexBits)];
    const D* const kept = std::get_if<D>(&entry.distribution);
    size_t i = 0;
    if (kept != nullptr && ((entry.arguments[i++] == std::bit_cast<uint64_t>(arguments)) && ...))
        [[likely]] {
      return *kept;
    }
    return Replace<D>(entry, arguments...);
  }

 private:
  static constexpr int kIndexBits = 8;
  static constexpr uint64_t kMultiplier = 0x9e3779b97f4a7c15;  // Fibonacci hashing.

  struct Entry {
    std::array<uint64_t, 4> arguments = {};
#define MANYRUN_ALTERNATIVE(name, ...) , dist::name
    std::variant<std::monostate MANYRUN_DRAW_OPCODES(MANYRUN_ALTERNATIVE)> distribution;
#undef MANYRUN_ALTERNATIVE
  };

  template <typename D, typename... Numbers>
  [[gnu::noinline]] static const D& Replace(Entry& entry, Numbers... arguments) {
    const D& kept = entry.distribution.emplace<D>(Checked<D>(arguments...));
    entry.arguments = {std::bit_cast<uint64_t>(arguments)...};
    return kept;
  }

  std::vector<Entry> entries_ = std::vector<Entry>(size_t{1} << kIndexBits);
};

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_RUNTIME_DISTRIBUTION_CACHE_H_
