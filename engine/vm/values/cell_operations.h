#ifndef MANYRUN_ENGINE_VM_VALUES_CELL_OPERATIONS_H_
#define MANYRUN_ENGINE_VM_VALUES_CELL_OPERATIONS_H_

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "engine/process/value.h"
#include "engine/vm/values/cell.h"
#include "engine/vm/values/heap.h"
#include "engine/vm/values/slice.h"
#include "engine/vm/values/value_context.h"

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
  explicit CellOperations(ValueContext& context) : context_(context), heap_(context.heap) {}

  void Set(Cell& cell, size_t position, Value item) {
    if (cell.watchers != 0) [[unlikely]] {
      NotifyItemChange(cell, position, item);
    }
    cell.items[position] = item;
  }

  void Append(Cell& list, Value item) {
    if (list.watchers != 0) [[unlikely]] {
      return AppendToWatched(list, item);
    }
    const size_t size = list.size;
    heap_.Resize(list, size + 1);
    list.items[size] = item;
  }

  void PushFront(Cell& list, Value item);
  void Extend(Cell& list, const Cell& more);
  void Insert(Cell& list, double index, Value item);
  Value Pop(Cell& list, double index);
  void Remove(Cell& list, Value item);
  void Clear(Cell& list) { Resize(list, 0, 0); }
  void RepeatInPlace(Cell& list, double times);
  void Reverse(Cell& list);
  void SetSlice(Cell& list, const SliceBounds& bounds, const Cell& items);
  void DeleteSlice(Cell& list, const SliceBounds& bounds);

  Value NewDeque(Value maxlen);
  Value Slice(const Cell& cell, const SliceBounds& bounds);
  Value ToTuple(const Cell& cell);
  Value Concatenate(const Cell& left, const Cell& right);
  Value Repeat(const Cell& cell, double times);

  std::optional<size_t> Find(const Cell& cell, Value item);
  size_t IndexOf(const Cell& list, Value item);

 private:
  // Items from `first_moved` on are about to change.
  void Resize(Cell& list, size_t size, size_t first_moved) {
    if (list.watchers != 0) [[unlikely]] {
      NotifyResize(list, first_moved);
    }
    heap_.Resize(list, size);
  }

  void NotifyItemChange(Cell& cell, size_t position, Value item);
  void NotifyResize(Cell& list, size_t first_moved);
  void OpenNearFront(Cell& list, size_t position);
  void Erase(Cell& list, size_t position, size_t count);
  Value TakeAt(Cell& list, size_t position);
  void AppendToWatched(Cell& list, Value item);
  void DropBeyondMaxlen(Cell& list);
  void Spend(size_t steps) { context_.Spend(steps); }

  ValueContext& context_;
  Heap& heap_;
};

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_VALUES_CELL_OPERATIONS_H_
