// Immutable cells that all threads can share: those of parameters and constants.

#ifndef MANYRUN_ENGINE_VM_VALUES_FROZEN_CELLS_H_
#define MANYRUN_ENGINE_VM_VALUES_FROZEN_CELLS_H_

#include <cstddef>
#include <vector>

#include "engine/bytecode/parameter.h"
#include "engine/process/value.h"
#include "engine/vm/values/cell.h"
#include "engine/vm/values/string_table.h"

namespace manyrun::vm {

// Owns cells, which never move.
class FrozenCells {
 public:
  FrozenCells() = default;
  FrozenCells(const FrozenCells&) = delete;
  FrozenCells& operator=(const FrozenCells&) = delete;

  // The caller fills in the items, which start as zeros, before it shares the cell.
  Cell& New(int shape, size_t size);
  Value NewList(const NumberList& list);
  Cell& NewDict(size_t count, int32_t key_names);
  Cell& Copy(const Cell& frozen);

  // The strings in the cells that are not the program's constants.
  StringSet strings;

 private:
  std::vector<std::vector<Value>> buffers_;
};

[[noreturn, gnu::cold]] void FailFrozen(const Cell& cell);

inline void CheckNotFrozen(const Cell& cell) {
  if ((cell.watchers & Cell::kFrozen) != 0) FailFrozen(cell);
}

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_VALUES_FROZEN_CELLS_H_
