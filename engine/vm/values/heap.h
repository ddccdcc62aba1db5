#ifndef MANYRUN_ENGINE_VM_VALUES_HEAP_H_
#define MANYRUN_ENGINE_VM_VALUES_HEAP_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <new>
#include <vector>

#include "engine/process/conditions.h"
#include "engine/process/pool.h"
#include "engine/process/process_handle.h"
#include "engine/process/process_scheduler.h"
#include "engine/vm/values/cell.h"

namespace manyrun {
struct FieldsForMachineCode;
}  // namespace manyrun

namespace manyrun::vm {

// Cells and process handles, with a mark-and-sweep collector. Any allocation may collect, so
// whatever an instruction still needs must be in a register, or otherwise among the roots.
class Heap {
 public:
  // `mark_roots` calls Mark on every root.
  Heap(ProcessScheduler& scheduler, std::function<void()> mark_roots);
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;
  ~Heap() { Reset(); }

  // Frees everything, for a new replication.
  void Reset() {
    if (cells_.records() > 0 || !handles_.empty()) FreeAll();
  }

  // The caller fills in the items before it allocates again.
  Cell& NewCell(int shape, size_t size) {
    if ((allowance_ -= sizeof(Cell)) < 0) [[unlikely]] {
      Collect();
    }
    Cell& cell = *new (cells_.Allocate()) Cell;
    cell.size = 0;
    cell.shape = static_cast<uint16_t>(shape);
    cell.watchers = 0;
    cell.color = Cell::Color::kUnreached;
    cell.items = cell.local.data();
    cell.capacity = Cell::kLocalItems;
    cell.skipped = 0;
    Resize(cell, size);
    return cell;
  }

  // The caller fills in any new items before it allocates again.
  void Resize(Cell& cell, size_t size) {
    if (size > cell.capacity) [[unlikely]] {
      Grow(cell, size);
    }
    cell.size = static_cast<uint32_t>(size);
  }

  ProcessHandle& HandleOf(Process& process, Conditions& conditions);

  void Mark(Value value) {
    ++values_marked_;
    if (value.Is(Value::Kind::kCell)) MarkCell(*value.pointer<Cell>());
    if (value.Is(Value::Kind::kProcess)) value.pointer<ProcessHandle>()->marked = true;
  }

 private:
  friend FieldsForMachineCode;
  // Small enough that the garbage stays in the CPU's cache.
  static constexpr int64_t kMinAllowance = 128 << 10;

  // The first two capacities that a growing list takes. Short lists are often built again and
  // again, so buffers of these sizes come from pools.
  static constexpr std::array<size_t, 2> kPooledCapacities = {4 * Cell::kLocalItems,
                                                              16 * Cell::kLocalItems};

  void Grow(Cell& cell, size_t size);
  Pool* PoolOfCapacity(size_t capacity);
  Value* NewBuffer(size_t capacity);
  void FreeBuffer(const Cell& cell);
  void FreeAll();
  void Collect();
  void MarkCell(Cell& cell);
  void Sweep();

  int64_t allowance_ = kMinAllowance;  // Bytes to allocate before the next collection.
  Pool cells_;
  std::array<Pool, 2> buffer_pools_;
  Pool handle_pool_;
  std::vector<ProcessHandle*> handles_;
  int64_t buffer_bytes_ = 0;  // The bytes in buffers that do not come from pools.
  int64_t values_marked_ = 0;
  ProcessScheduler& scheduler_;
  std::function<void()> mark_roots_;
};

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_VALUES_HEAP_H_
