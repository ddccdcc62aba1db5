#ifndef MANYRUN_ENGINE_VM_EXECUTE_READS_H_
#define MANYRUN_ENGINE_VM_EXECUTE_READS_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "engine/process/conditions.h"
#include "engine/vm/execute/cursor.h"
#include "engine/vm/execute/query_instructions.h"
#include "engine/vm/runtime/runtime.h"

namespace manyrun::vm {

class Reads {
 public:
  Reads(Runtime& vm, uint8_t watcher) : vm_(vm), watcher_(watcher) {}

  void Static(Operand operand) {
    if (operand < 0 && vm_.program().statics[~operand].is_global) {
      vm_.static_watchers()[operand] |= watcher_;
      Note(&vm_.statics()[operand], 0);
    }
  }

  void Object(Observable& object) {
    object.AddWatcher(static_cast<Watcher>(watcher_));
    Note(&object, 0);
  }

  void Part(Cell& cell, int64_t part) {
    if ((cell.watchers & Cell::kFrozen) != 0 || cell.shape == kTupleShape) return;
    cell.watchers |= watcher_;
    Note(&cell, part);
  }

  // A change of length counts as a change of any item.
  void Items(Cell& cell) { Part(cell, Conditions::kAnyItem); }

  void Everything(Value value) {
    if (!value.Is(Value::Kind::kCell)) return;
    Cell& cell = *value.pointer<Cell>();
    if ((cell.watchers & Cell::kFrozen) != 0) return;
    Items(cell);
    vm_.work().SpendWithoutPause(cell.size + 1);
    for (const Value item : cell.span()) Everything(item);
  }

 private:
  void Note(const void* address, int64_t part) {
    if (watcher_ == kWatchedByCondition) vm_.world.conditions().Watch(address, part);
  }

  Runtime& vm_;
  uint8_t watcher_;
};

// Puts `watcher` on all that the instruction at the cursor is about to read and that could change:
// globals, items, lengths, objects and processes. For a condition, also tells Conditions of each.
template <Opcode kOpcode>
[[gnu::always_inline]] inline void WatchReads(Runtime& vm, const Cursor& at, uint8_t watcher) {
  Reads reads(vm, watcher);
  constexpr std::string_view kSignature = SignatureOf(kOpcode);
  for (size_t i = 0; i < kSignature.size(); ++i) {
    if (IsValueField(kSignature[i])) reads.Static(at.pc->*kInstructionFields[i]);
  }

  switch (kOpcode) {
    case Opcode::kGetField:
      return reads.Part(at.NotNone<Cell>(at->a), at->b);
    case Opcode::kGetItem: {
      Cell& list = at.List(at->a);
      if (at.Number(at->b) < 0) reads.Part(list, Conditions::kLength);
      return reads.Part(list, static_cast<int64_t>(ResolveIndex(list, at.Number(at->b))));
    }
    case Opcode::kLength:
    case Opcode::kCheckLength:
      return reads.Part(at.List(at->a), Conditions::kLength);
    case Opcode::kStartList:
    case Opcode::kExtend:
      return reads.Items(at.List(at->b));
    case Opcode::kRepeat:
    case Opcode::kLeast:
    case Opcode::kGreatest:
      return reads.Items(at.List(at->a));
    case Opcode::kConcatenate:
    case Opcode::kSort:
    case Opcode::kIndexOf:
    case Opcode::kRemove:
    case Opcode::kContains:
    case Opcode::kEquals:
    case Opcode::kOrder:
      reads.Everything(at.In(at->a));
      return reads.Everything(at.In(at->b));
    case Opcode::kAlive:
      return reads.Object(at.NotNone<ProcessHandle>(at->a));
    case Opcode::kStoreItems:
      return reads.Object(As<Store>(at.In(at->a)));
#define MANYRUN_CASE(name, Type, getter) \
  case Opcode::k##name:                  \
    return reads.Object(As<Type>(at.In(at->a)));
      MANYRUN_PROPERTIES(MANYRUN_CASE)  // NOLINT(bugprone-branch-clone)
#undef MANYRUN_CASE
    default:
      return;
  }
}

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_EXECUTE_READS_H_
