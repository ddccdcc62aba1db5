#ifndef MANYRUN_ENGINE_VM_VALUES_HEAP_H_
#define MANYRUN_ENGINE_VM_VALUES_HEAP_H_

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <new>
#include <span>
#include <string_view>
#include <vector>

#include "engine/metrics/meter.h"
#include "engine/process/conditions.h"
#include "engine/process/pool.h"
#include "engine/process/process_handle.h"
#include "engine/process/process_scheduler.h"
#include "engine/vm/values/cell.h"
#include "engine/vm/values/string_table.h"

namespace manyrun {
struct FieldsForMachineCode;
}  // namespace manyrun

namespace manyrun::vm {

// Cells, strings and process handles, with a mark-and-sweep collector. Any allocation may collect,
// so whatever an instruction still needs must be in a register, or otherwise among the roots.
class Heap {
 public:
  // Keeps a value alive while it is in scope, for one that is in no register.
  class Root {
   public:
    Root(Heap& heap, Value value) : heap_(heap) { heap.temporaries_.push_back(value); }
    Root(const Root&) = delete;
    Root& operator=(const Root&) = delete;
    ~Root() { heap_.temporaries_.pop_back(); }

   private:
    Heap& heap_;
  };

  // The parts of a collection that concern what lies outside the heap.
  struct Hooks {
    std::function<void()> mark_roots;  // Calls Mark on every root.
    // These are for the simulation objects that are made during a run.
    std::function<void(const Meter&)> mark_values_in;
    std::function<void()> sweep_objects;
  };

  // `constants` are the program's strings.
  Heap(ProcessScheduler& scheduler, const StringTable& constants, Hooks hooks);
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;
  ~Heap() { Reset(); }

  // Frees everything, for a new replication.
  void Reset() {
    if (CellRecords() > 0 || strings_.size() > 0 || !handles_.empty()) FreeAll();
    shared_strings_.clear();
    allowance_ = kMinAllowance;
  }

  // To be called before making something that is collected, and so may collect.
  void CountAllocation(size_t bytes) {
    if ((allowance_ -= static_cast<int64_t>(bytes)) < 0) [[unlikely]] {
      Collect();
    }
  }

  void Collect();

  // The caller fills in the items before it allocates again.
  Cell& NewCell(int shape, size_t size) {
    if (Cell::IsWide(shape, size)) return NewWideCell(shape, size);
    CountAllocation(sizeof(Cell));
    Cell& cell = TakeCell(cells_[0], shape, Cell::kLocalItems);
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

  // The least capacity that is at least this, and is pooled if any such is.
  static size_t RoundedCapacity(size_t capacity) {
    if (capacity > kPooledCapacities[1]) return capacity;
    return kPooledCapacities[capacity <= kPooledCapacities[0] ? 0 : 1];
  }

  // A buffer that can replace the cell's own. The cell need not be among the roots. The caller
  // fills the buffer and calls ReplaceBuffer, and does nothing between that could throw.
  std::span<Value> NewBufferFor(Cell& cell, size_t capacity);

  // Frees the cell's buffer, and gives it this one, with its items starting at `skipped`.
  void ReplaceBuffer(Cell& cell, std::span<Value> buffer, size_t skipped = 0);

  // Within a replication, equal stamps mean the same list or tuple with no change in between. But
  // one that has only local items gives 0, unless it is frozen.
  uint64_t StampOf(Cell& list) {
    if ((list.watchers & Cell::kFrozen) != 0) return ~reinterpret_cast<uint64_t>(&list);
    if (!list.has_buffer() && list.size <= Cell::kLocalItems) return 0;
    if ((list.watchers & Cell::kStamped) == 0) {
      list.watchers |= Cell::kStamped;
      list.stamp() = std::bit_cast<Value>(++stamps_);
    }
    return std::bit_cast<uint64_t>(list.stamp());
  }

  // A list of the numbers of a range, which must never be changed. Ranges that count by ones share
  // their items, and so usually take constant time.
  Cell& ViewOfRange(int64_t start, int64_t stop, int64_t step);

  // The string that has this text, which must be valid UTF-8. Fails the model if it is too long.
  Value Intern(std::string_view text);

  // Has Intern give these strings, until Reset. Returns false if it has already made one of them.
  bool ShareStrings(const StringSet& strings) {
    shared_strings_.push_back(&strings);
    return !strings_.SharesTextWith(strings);
  }

  ProcessHandle& HandleOf(Process& process, Conditions& conditions);

  void Mark(Value value) { MarkAll({&value, 1}); }

  void MarkAll(std::span<const Value> values) {
    CountAsMarked(values.size());
    for (const Value value : values) {
      if (!value.is_number()) MarkReference(value);
    }
  }

  // For values that the collector knows to hold nothing of its own.
  void CountAsMarked(size_t count) { values_marked_ += static_cast<int64_t>(count); }

 private:
  friend FieldsForMachineCode;
  // Small enough that the garbage stays in the CPU's cache.
  static constexpr int64_t kMinAllowance = 128 << 10;

  // The first two capacities that a growing list takes. Short lists are often built again and
  // again, so buffers of these sizes come from pools.
  static constexpr std::array<size_t, 2> kPooledCapacities = {4 * Cell::kLocalItems,
                                                              16 * Cell::kLocalItems};

  static Cell& TakeCell(Pool& pool, int shape, size_t capacity) {
    Cell& cell = *new (pool.Allocate()) Cell;
    cell.size = 0;
    cell.shape = static_cast<uint16_t>(shape);
    cell.watchers = 0;
    cell.color = Cell::Color::kUnreached;
    cell.items = cell.inline_items();
    cell.capacity = static_cast<uint32_t>(capacity);
    cell.skipped = 0;
    return cell;
  }

  size_t CellRecords() const {
    size_t records = 0;
    for (const Pool& pool : cells_) records += pool.records();
    return records;
  }

  Cell& NewRange(int64_t start, int64_t count, int64_t step);
  Cell& NewWideCell(int shape, size_t size);
  void Grow(Cell& cell, size_t size);
  Pool* PoolOfCapacity(size_t capacity);
  Value* NewBuffer(size_t capacity);
  void FreeBuffer(const Cell& cell);
  void FreeAll();
  void MarkReference(Value value) {
    if (value.Is(Value::Kind::kCell)) MarkCell(*value.pointer<Cell>());
    if (value.Is(Value::Kind::kString)) MarkString(*value.pointer<String>());
    if (value.Is(Value::Kind::kProcess)) MarkHandle(*value.pointer<ProcessHandle>());
    if (value.Is(Value::Kind::kObject)) MarkObject(*value.pointer<Meter>());
  }

  void MarkCell(Cell& cell) {
    if (cell.color != Cell::Color::kUnreached) return;
    cell.color = Cell::Color::kReached;
    unscanned_.push_back(&cell);
  }
  static void MarkString(String& string) {
    if (!string.is_reached) string.is_reached = true;  // Other threads may be reading a constant.
  }
  void MarkObject(Meter& object) {
    if (object.is_reached) return;
    object.is_reached = true;
    unscanned_objects_.push_back(&object);
  }
  void MarkHandle(ProcessHandle& handle) {
    if (handle.marked) return;
    handle.marked = true;
    if (!handle.result.Is(Value::Kind::kNone)) unscanned_results_.push_back(handle.result);
  }
  void ScanCells();
  void Sweep();

  int64_t allowance_ = kMinAllowance;  // Bytes to allocate before the next collection.
  std::array<Pool, 4> cells_;          // Of one cache line, of two, and so on.
  std::array<Pool, 2> buffer_pools_;
  Pool handle_pool_;
  std::vector<ProcessHandle*> handles_;
  const StringTable& constants_;
  StringTable strings_;
  std::vector<Value> temporaries_;  // Those of each Root.
  std::vector<Cell*> unscanned_;    // The cells that are marked, but whose items are not yet.
  std::vector<const Meter*> unscanned_objects_;
  std::vector<Value> unscanned_results_;  // Of processes.
  int64_t buffer_bytes_ = 0;              // The bytes in buffers that do not come from pools.
  int64_t values_marked_ = 0;
  ProcessScheduler& scheduler_;
  Hooks hooks_;
  std::vector<const StringSet*> shared_strings_;
  // Each is 0, 1, 2 and so on, and at least twice as long as the one before. Views point into them.
  std::vector<Cell*> counting_lists_;
  uint64_t stamps_ = 0;
};

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_VALUES_HEAP_H_
