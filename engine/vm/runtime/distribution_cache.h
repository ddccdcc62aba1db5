#ifndef MANYRUN_ENGINE_VM_RUNTIME_DISTRIBUTION_CACHE_H_
#define MANYRUN_ENGINE_VM_RUNTIME_DISTRIBUTION_CACHE_H_

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/bytecode/opcode.h"
#include "engine/process/pool.h"
#include "engine/process/work_counter.h"
#include "engine/random/distributions.h"
#include "engine/random/draw_moments.h"
#include "engine/replication/model_error.h"
#include "engine/vm/values/cell.h"
#include "engine/vm/values/heap.h"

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

// What a call site has worked out from a list, in order to draw from it.
struct ListTable {
  const Cell* list = nullptr;                // It may have been collected.
  uint64_t stamp = 0;                        // The list's, when the table was made.
  std::optional<dist::DrawMoments> moments;  // Made only for controls.
};

// In each kind of table, Assign fails the model if the list does not suit, and kFewItems is how
// many take no longer to set up than to look up.
struct WeightTable : ListTable {
  static constexpr size_t kFewItems = dist::Categorical::kFewWeights;
  void Assign(const Cell& weights);

  dist::Categorical categorical;
  int64_t draws_until_guide = 0;  // A guide pays only for weights that are used often.
};

struct EmpiricalTable : ListTable {
  static constexpr size_t kFewItems = Cell::kLocalItems;
  void Assign(const Cell& list);

  std::vector<double> values;
  std::vector<double> sorted;
};

// Keeps tables until their lists change. Each site has one of its own, and the cache has more for a
// site that alternates between lists, such as the rows of a matrix.
template <typename Table>
class TableCache {
 public:
  TableCache(Heap& heap, MemoryBudget& budget) : heap_(heap), budget_(budget) {}

  // For a new replication. The stamp of each site's own table must be cleared too.
  void Reset() {
    if (!kept_.empty()) kept_.clear();
    bytes_ = 0;
  }

  // The reference is valid until the next call.
  Table& Find(Table& own, Cell& list, WorkCounter& work);

 private:
  struct Kept {
    Table table;
    int64_t bytes = 0;
  };

  Table& Keep(Table& own, const Cell& list);

  Heap& heap_;
  MemoryBudget& budget_;
  absl::flat_hash_map<std::pair<const Table*, const Cell*>, Kept> kept_;
  int64_t bytes_ = 0;
};

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_RUNTIME_DISTRIBUTION_CACHE_H_
