#include "engine/vm/execute/query_instructions.h"

#include <cstddef>

namespace manyrun::vm::instructions {

Value ItemsOf(Runtime& vm, const Store& store) {
  Cell& list = vm.heap.NewCell(kListShape, static_cast<size_t>(store.level()));
  Value* to = list.items;
  store.ForEachItem([&to](Value item) { *to++ = item; });
  return list.AsValue();
}

}  // namespace manyrun::vm::instructions
