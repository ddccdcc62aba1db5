#include "engine/vm/execute/watch_instructions.h"

#include <cstdint>

#include "engine/diagnostics/internal_error.h"
#include "engine/process/conditions.h"
#include "engine/vm/execute/query_instructions.h"

namespace manyrun::vm {
namespace {

void Subscribe(Runtime& vm, const void* address, int64_t part) {
  if (vm.watcher == kWatchedByCondition) vm.world.conditions().Watch(address, part);
}

void WatchObject(Runtime& vm, Observable& object) {
  object.AddWatcher(static_cast<Watcher>(vm.watcher));
  Subscribe(vm, &object, 0);
}

void WatchPart(Runtime& vm, Cell& cell, int64_t part) {
  if ((cell.watchers & Cell::kFrozen) != 0 || cell.shape == kTupleShape) return;
  cell.watchers |= vm.watcher;
  Subscribe(vm, &cell, part);
}

// A change of length counts as a change of any item.
void WatchItems(Runtime& vm, Cell& cell) { WatchPart(vm, cell, Conditions::kAnyItem); }

void WatchContents(Runtime& vm, Value value) {
  if (!value.Is(Value::Kind::kCell)) return;
  Cell& cell = *value.pointer<Cell>();
  if ((cell.watchers & Cell::kFrozen) != 0) return;
  WatchItems(vm, cell);
  vm.work().SpendWithoutPause(cell.size + 1);
  for (const Value item : cell.span()) WatchContents(vm, item);
}

Observable& ObjectReadBy(Opcode reader, Value object) {
  switch (reader) {
#define MANYRUN_CASE(name, Type, getter) \
  case Opcode::k##name:                  \
    return As<Type>(object);
    MANYRUN_PROPERTIES(MANYRUN_CASE)  // NOLINT(bugprone-branch-clone)
#undef MANYRUN_CASE
    case Opcode::kStoreItems:
      return As<Store>(object);
    default:
      throw InternalError("a condition reads an object that it cannot watch");
  }
}

}  // namespace

void WatchStatic(Runtime& vm, Operand global) {
  vm.static_watchers()[global] |= vm.watcher;
  Subscribe(vm, &vm.statics()[global], 0);
}

void WatchOperands(Runtime& vm, Opcode reader, Value a, Value b) {
  // The instruction itself will fail.
  if (a.Is(Value::Kind::kNone) && FactsOf(reader).reads != Reads::kContents) return;
  switch (FactsOf(reader).reads) {
    case Reads::kNothing:
      return;
    case Reads::kField:
      return WatchPart(vm, *a.pointer<Cell>(), static_cast<int64_t>(b.number()));
    case Reads::kItem: {
      Cell& list = *a.pointer<Cell>();
      if (b.number() < 0) WatchPart(vm, list, Conditions::kLength);
      return WatchPart(vm, list, static_cast<int64_t>(ResolveIndex(list, b.number())));
    }
    case Reads::kLength:
      return WatchPart(vm, *a.pointer<Cell>(), Conditions::kLength);
    case Reads::kItemsOfA:
      return WatchItems(vm, *a.pointer<Cell>());
    case Reads::kItemsOfB:
      return WatchItems(vm, *b.pointer<Cell>());
    case Reads::kContents:
      WatchContents(vm, a);
      return WatchContents(vm, b);
    case Reads::kObject:
      return WatchObject(vm, ObjectReadBy(reader, a));
    case Reads::kProcess:
      return WatchObject(vm, *a.pointer<ProcessHandle>());
  }
}

}  // namespace manyrun::vm
