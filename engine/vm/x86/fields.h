// The offsets of the fields that machine code reads and writes. They are computed from the classes
// themselves, so if a field moves the offset follows, and if its type changes this does not
// compile.

#ifndef MANYRUN_ENGINE_VM_X86_FIELDS_H_
#define MANYRUN_ENGINE_VM_X86_FIELDS_H_

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "engine/objects/container.h"
#include "engine/objects/resource.h"
#include "engine/objects/store.h"
#include "engine/process/observable.h"
#include "engine/vm/runtime/draws.h"
#include "engine/vm/runtime/runtime.h"
#include "engine/vm/values/heap.h"

namespace manyrun {

struct FieldsForMachineCode {
  struct Field {
    int32_t offset;  // Measured from the object's Meter, which is its first base class.
    bool is_integer;
  };

  template <typename Type>
    requires(std::is_arithmetic_v<Type> && sizeof(Type) == 8)
  static constexpr Field Of(size_t offset) {
    return {static_cast<int32_t>(offset), std::is_integral_v<Type>};
  }

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Winvalid-offsetof"  // Safe, as no base is virtual.
#define MANYRUN_FIELD(name, Object, member)                                       \
  static constexpr Field name() {                                                 \
    return Of<decltype(std::declval<Object>().member)>(offsetof(Object, member)); \
  }
  MANYRUN_FIELD(ResourceCapacity, Resource, capacity_)
  MANYRUN_FIELD(ResourceBusy, Resource, busy_)
  MANYRUN_FIELD(ResourceQueueLength, Resource, queue_.size_)
  MANYRUN_FIELD(ContainerLevel, Container, level_.value_)
  MANYRUN_FIELD(StoreSize, Store, level_.value_)
  MANYRUN_FIELD(LevelValue, ObservableLevel, level_.value_)
#undef MANYRUN_FIELD

  // Offsets in a Counter.
  static constexpr size_t kTotal = offsetof(Counter, total_);
  static_assert(std::is_same_v<decltype(Counter::total_), double>);

  // Offsets in a draw site. `next_` is negative, and counts up to 0 at the end of the batch.
  using Site = vm::Draws::Site;
  static constexpr size_t kSiteSize = sizeof(Site);
  static constexpr size_t kArguments = offsetof(Site, arguments);
  static constexpr size_t kNextDraw = offsetof(Site, ahead.next_);
  static constexpr size_t kEndOfDraws = offsetof(Site, ahead.draws_) + sizeof(DrawsAhead::draws_);
  static_assert(std::is_same_v<decltype(DrawsAhead::next_), int64_t>);

  // Offsets in the Runtime.
  static constexpr size_t kStatics = offsetof(vm::Runtime, jit.statics);
  static constexpr size_t kStaticWatchers = offsetof(vm::Runtime, jit.static_watchers);
  static constexpr size_t kDrawSites = offsetof(vm::Runtime, jit.draw_sites);
  static constexpr size_t kIsTracing = offsetof(vm::Runtime, jit.is_tracing);
  static constexpr size_t kWatcher = offsetof(vm::Runtime, watcher);
  static constexpr size_t kCallbackResult = offsetof(vm::Runtime, callback_result);
  static constexpr size_t kScan = offsetof(vm::Runtime, scan);
  static constexpr size_t kNotes = offsetof(vm::Runtime, notes.values);
  static constexpr size_t kFilledNotes = offsetof(vm::Runtime, notes.filled);
  static constexpr size_t kNow = offsetof(vm::Runtime, now_);
  static constexpr size_t kExitReason = offsetof(vm::Runtime, exit.reason);
  static constexpr size_t kUnfinished = offsetof(vm::Runtime, exit.unfinished);
  static constexpr size_t kWorkLeft = offsetof(vm::Runtime, world.scheduler_.work_.left_);
  static constexpr size_t kAllowance = offsetof(vm::Runtime, heap.allowance_);
  static constexpr size_t kFreeCell = offsetof(vm::Runtime, heap.cells_) + offsetof(Pool, free_);
  static constexpr size_t kNextFreeCell = Pool::kLink;  // An offset in that free cell.
  static_assert(std::is_same_v<decltype(WorkCounter::left_), int64_t>);
  static_assert(std::is_same_v<decltype(vm::Heap::allowance_), int64_t>);
  static_assert(sizeof(vm::Exit::Reason) == 4);

  static constexpr int64_t kSlice = WorkCounter::kSlice;

  // Offsets in a Process.
  static constexpr size_t kFrame = offsetof(Process, frame);
  static constexpr size_t kResume = offsetof(Process, resume);
  static constexpr size_t kBorn = offsetof(Process, born);
  static_assert(sizeof(Process::frame) == 2);
#pragma GCC diagnostic pop
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_VM_X86_FIELDS_H_
