#include "engine/vm/execute/watch_instructions.h"

#include <cstddef>
#include <cstdint>

#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"
#include "engine/diagnostics/internal_error.h"
#include "engine/process/conditions.h"
#include "engine/vm/execute/query_instructions.h"
#include "engine/vm/values/dict.h"

namespace manyrun::vm {
namespace {

void Subscribe(Runtime& vm, const void* address, int64_t part) {
  if (vm.watcher == kWatchedByCondition) vm.world.conditions().Watch(address, part);
}

void WatchObject(Runtime& vm, Observable& object) {
  object.AddReader(static_cast<Watcher>(vm.watcher));
  Subscribe(vm, &object, 0);
}

void WatchPart(Runtime& vm, Cell& cell, int64_t part) {
  if ((cell.watchers & Cell::kFrozen) != 0 || cell.shape == kTupleShape) return;
  cell.watchers |= vm.watcher;
  Subscribe(vm, &cell, part);
}

// A change of length counts as a change of any item.
void WatchItems(Runtime& vm, Cell& cell) { WatchPart(vm, cell, Conditions::kAnyItem); }

// Whether comparing or formatting the cell may read what is in it. A method has its own watches.
bool IsLookedInto(const Runtime& vm, const Cell& cell) {
  const RecordType* const type = vm.values.ClassOf(cell);
  if (type == nullptr) return (cell.watchers & Cell::kFrozen) == 0;
  return type->is_compared_by_fields();
}

void WatchContents(Runtime& vm, Value value) {
  absl::InlinedVector<Cell*, 8> pending;
  absl::flat_hash_set<const Cell*> expanded;  // Only cells that hold others can form a cycle.
  const auto is_read = [&](Value item) {
    return item.Is(Value::Kind::kCell) && IsLookedInto(vm, *item.pointer<Cell>());
  };
  if (is_read(value)) pending.push_back(value.pointer<Cell>());
  while (!pending.empty()) {
    Cell& cell = *pending.back();
    pending.pop_back();
    if (expanded.contains(&cell)) continue;
    WatchItems(vm, cell);
    vm.work().SpendWithoutPause(cell.size + 1);
    const size_t before = pending.size();
    for (const Value item : cell.span()) {
      if (is_read(item)) pending.push_back(item.pointer<Cell>());
    }
    if (pending.size() > before) expanded.insert(&cell);
  }
}

void WatchKey(Runtime& vm, Cell& dict, Value key) {
  const DictEntry* const entry = FindEntry(vm.values, dict, key);
  WatchPart(vm, dict, entry != nullptr ? PartOf(dict, *entry) : Conditions::kLength);
  WatchContents(vm, key);
}

Observable& ObjectReadBy(Opcode reader, Value object) {
  switch (reader) {
#define MANYRUN_CASE(name, Type, getter) \
  case Opcode::k##name:                  \
    return As<Type>(object);
    MANYRUN_PROPERTIES(MANYRUN_CASE)  // NOLINT(bugprone-branch-clone)
#undef MANYRUN_CASE
    case Opcode::kStateValue:
      return As<StateVariable>(object);
    case Opcode::kStoreItems:
      return As<Store>(object);
    case Opcode::kResourceWaiting:
    case Opcode::kResourceHolders:
      return As<Resource>(object);
    case Opcode::kEventValue:
      return As<OneShotEvent>(object);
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
    case Reads::kKey:
      return WatchKey(vm, *a.pointer<Cell>(), b);
    case Reads::kLength:
      return WatchPart(vm, *a.pointer<Cell>(), Conditions::kLength);
    case Reads::kItemsOfA:
      if (a.Is(Value::Kind::kString)) return;
      return WatchItems(vm, *a.pointer<Cell>());
    case Reads::kItemsOfB:
      return WatchItems(vm, *b.pointer<Cell>());
    case Reads::kContents:
      WatchContents(vm, a);
      return WatchContents(vm, b);
    case Reads::kObject:
      if (reader == Opcode::kStockQueueLength) As<Stock>(a).WatchQueue();
      return WatchObject(vm, ObjectReadBy(reader, a));
    case Reads::kProcess:
      return WatchObject(vm, *a.pointer<ProcessHandle>());
  }
}

}  // namespace manyrun::vm
