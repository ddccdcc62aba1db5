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

// One Watch instruction under way.
struct Watching {
  void Record(const void* address, int64_t part, Read::Kind kind = Read::Kind::kSingle) const {
    if ((vm.watcher & kWatchedByCondition) == 0) return;
    vm.world.conditions().subscriptions().Record({{address, part}, kind, input});
  }

  Runtime& vm;
  int8_t input = Read::kNoInput;
};

void WatchObject(Watching watching, Observable& object) {
  object.AddReader(static_cast<Watcher>(watching.vm.watcher));
  watching.Record(&object, 0);
}

void WatchPart(Watching watching, Cell& cell, int64_t part) {
  if ((cell.watchers & Cell::kFrozen) != 0) return;
  cell.watchers |=
      watching.vm.watcher;  // Even on a tuple, so that machine code need not ask again.
  if (cell.shape == kTupleShape) return;
  const bool is_item = part >= 0 && cell.shape < kFirstRecordShape;
  watching.Record(&cell, part, is_item ? Read::Kind::kItem : Read::Kind::kSingle);
}

// A change of length counts as a change of any item.
void WatchItems(Watching watching, Cell& cell) { WatchPart(watching, cell, Conditions::kAnyItem); }

// Whether comparing or formatting the cell may read what is in it. A method has its own watches.
bool IsLookedInto(const Runtime& vm, const Cell& cell) {
  const RecordType* const type = vm.values.ClassOf(cell);
  if (type == nullptr) return (cell.watchers & Cell::kFrozen) == 0;
  return type->is_compared_by_fields();
}

void WatchContents(Watching watching, Value value) {
  if (!value.Is(Value::Kind::kCell)) return;
  Runtime& vm = watching.vm;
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
    WatchItems(watching, cell);
    vm.work().SpendWithoutPause(cell.size + 1);
    const size_t before = pending.size();
    for (const Value item : cell.span()) {
      if (is_read(item)) pending.push_back(item.pointer<Cell>());
    }
    if (pending.size() > before) expanded.insert(&cell);
  }
}

void WatchKey(Watching watching, Cell& dict, Value key) {
  const DictEntry* const entry = FindEntry(watching.vm.values, dict, key);
  if (entry != nullptr) {
    WatchPart(watching, dict, PartOf(dict, *entry));
  } else {
    // Any new key makes the condition stale, but only this one can change the waiter's input.
    WatchPart({watching.vm}, dict, Conditions::kLength);
    if (watching.input != Read::kNoInput && (dict.watchers & Cell::kFrozen) == 0) {
      watching.Record(&dict, PartOfMissingKey(DictKey(watching.vm.values, key)),
                      Read::Kind::kMissingKey);
    }
  }
  WatchContents(watching, key);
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
  // The top level may yet set any global, if it is what is running.
  const bool is_fixed =
      !vm.image.IsSetByFunctions(global) && (vm.evaluating->flags & Process::kScript) == 0;
  Watching{vm}.Record(&vm.statics()[global], 0,
                      is_fixed ? Read::Kind::kFixed : Read::Kind::kSingle);
}

void WatchOperands(Runtime& vm, Opcode reader, Value a, Value b, int input) {
  const Watching watching = {vm, static_cast<int8_t>(input)};
  // The instruction itself will fail.
  if (a.Is(Value::Kind::kNone) && FactsOf(reader).reads != Reads::kContents) return;
  switch (FactsOf(reader).reads) {
    case Reads::kNothing:
      return;
    case Reads::kField:
      return WatchPart(watching, *a.pointer<Cell>(), static_cast<int64_t>(b.number()));
    case Reads::kItem: {
      Cell& list = *a.pointer<Cell>();
      if (b.number() < 0) WatchPart(watching, list, Conditions::kLength);
      return WatchPart(watching, list, static_cast<int64_t>(ResolveIndex(list, b.number())));
    }
    case Reads::kKey:
      return WatchKey(watching, *a.pointer<Cell>(), b);
    case Reads::kLength:
      return WatchPart(watching, *a.pointer<Cell>(), Conditions::kLength);
    case Reads::kItemsOfA:
      if (a.Is(Value::Kind::kString)) return;
      return WatchItems(watching, *a.pointer<Cell>());
    case Reads::kItemsOfB:
      return WatchItems(watching, *b.pointer<Cell>());
    case Reads::kContents:
      WatchContents(watching, a);
      return WatchContents(watching, b);
    case Reads::kObject:
      if (reader == Opcode::kStockQueueLength) As<Stock>(a).WatchQueue();
      return WatchObject(watching, ObjectReadBy(reader, a));
    case Reads::kProcess:
      return WatchObject(watching, *a.pointer<ProcessHandle>());
  }
}

}  // namespace manyrun::vm
