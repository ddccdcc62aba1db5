// Sorts by keys that can be ranked without comparing them in pairs: numbers, strings, and tuples
// and ordered dataclasses of those.

#ifndef MANYRUN_ENGINE_VM_VALUES_SORTING_H_
#define MANYRUN_ENGINE_VM_VALUES_SORTING_H_

#include <cstdint>
#include <span>

#include "engine/process/value.h"
#include "engine/vm/values/value_context.h"

namespace manyrun::vm {

struct RankedItem {
  uint32_t index;  // Of its key. The rest is scratch space.
  uint32_t bucket;
  double rank;
};

// Fills `order`, which is as long as `keys`, with their indices in stable order. Returns false if
// some comparison could fail, call a method or need a deeper look. The caller must then compare.
bool SortByRanks(ValueContext& context, std::span<const Value> keys, bool descending,
                 std::span<RankedItem> order);

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_VALUES_SORTING_H_
