#ifndef MANYRUN_ENGINE_VM_VALUES_CELL_OPERATIONS_H_
#define MANYRUN_ENGINE_VM_VALUES_CELL_OPERATIONS_H_

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "engine/process/conditions.h"
#include "engine/process/value.h"
#include "engine/process/work_counter.h"
#include "engine/vm/values/cell.h"
#include "engine/vm/values/heap.h"

namespace manyrun::vm {

[[noreturn, gnu::cold]] void FailNone();
[[noreturn, gnu::cold]] void FailIndex(const Cell& cell, double index);

size_t ResolveIndexSlowPath(const Cell& cell, double index);

// The position that a Python index refers to. Fails the model if there is none.
inline size_t ResolveIndex(const Cell& cell, double index) {
  if (index >= 0 && index < cell.size) [[likely]] {
    const auto position = static_cast<int64_t>(index);
    if (!std::islessgreater(static_cast<double>(position), index)) [[likely]] {
      return position;
    }
  }
  return ResolveIndexSlowPath(cell, index);
}

// Python's operations on lists, tuples and records. Each counts its work, refuses to change a
// frozen list, and notifies conditions of what it changes.
class CellOperations {
 public:
  CellOperations(Heap& heap, Conditions& conditions, WorkCounter& work)
      : heap_(heap), conditions_(conditions), work_(work) {}

  void Set(Cell& cell, size_t position, Value item) {
    if (cell.watchers != 0) [[unlikely]] {
      NotifyItemChange(cell, position, item);
    }
    cell.items[position] = item;
  }

  void Append(Cell& list, Value item) {
    const size_t size = list.size;
    Resize(list, size + 1, size);
    list.items[size] = item;
  }

  void Extend(Cell& list, const Cell& more);
  void Insert(Cell& list, double index, Value item);
  Value Pop(Cell& list, double index);
  void Remove(Cell& list, Value item);
  void Clear(Cell& list) { Resize(list, 0, 0); }
  void RepeatInPlace(Cell& list, double times);

  Value Concatenate(const Cell& left, const Cell& right);
  Value Repeat(const Cell& cell, double times);
  Value Sort(const Cell& items, const Cell& keys, bool descending);

  size_t Find(const Cell& cell, Value item);  // Returns the size if the item is not there.
  size_t IndexOf(const Cell& list, Value item);
  bool Equal(Value left, Value right);

  // Compares numbers, tuples or lists: -1, 0 or 1, or NaN if the result depends on a NaN.
  double Order(Value left, Value right);

  // Whether Order is below 0. It is for keys, and fails the model if they have no order.
  bool Less(Value left, Value right);

 private:
  // Items from `first_moved` on are about to change.
  void Resize(Cell& list, size_t size, size_t first_moved) {
    if (list.watchers != 0) [[unlikely]] {
      NotifyResize(list, first_moved);
    }
    heap_.Resize(list, size);
  }

  void NotifyItemChange(const Cell& cell, size_t position, Value item);
  void NotifyResize(const Cell& list, size_t first_moved);
  Value TakeAt(Cell& list, size_t position);
  void Spend(size_t steps) { work_.SpendWithoutPause(static_cast<int64_t>(steps)); }

  Heap& heap_;
  Conditions& conditions_;
  WorkCounter& work_;
};

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_VALUES_CELL_OPERATIONS_H_
