#include "engine/vm/execute/query_instructions.h"

#include <cstddef>

namespace manyrun::vm::instructions {

Value ItemsOf(Runtime& vm, const Store& store) {
  Cell& list = vm.heap.NewCell(kListShape, static_cast<size_t>(store.level()));
  Value* to = list.items;
  store.ForEachItem([&to](Value item) { *to++ = item; });
  return list.AsValue();
}

// The handles are made first. That of a live process is never collected.
Value HandlesOf(Runtime& vm, std::span<Process* const> processes) {
  for (Process* process : processes) vm.heap.HandleOf(*process, vm.world.conditions());
  Cell& list = vm.heap.NewCell(kListShape, processes.size());
  Value* to = list.items;
  for (const Process* process : processes) *to++ = process->handle->AsValue();
  return list.AsValue();
}

}  // namespace manyrun::vm::instructions
