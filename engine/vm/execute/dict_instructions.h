#ifndef MANYRUN_ENGINE_VM_EXECUTE_DICT_INSTRUCTIONS_H_
#define MANYRUN_ENGINE_VM_EXECUTE_DICT_INSTRUCTIONS_H_

#include "engine/vm/execute/cursor.h"
#include "engine/vm/values/dict.h"

namespace manyrun::vm::instructions {

MANYRUN_INSTRUCTION(NewDict) {
  return at.Out(manyrun::vm::NewDict(vm.heap, at->a, at->b).AsValue());
}

MANYRUN_INSTRUCTION(DictGet) {
  const DictEntry* const entry = FindEntry(vm.values, at.List(at->a), at.In(at->b));
  if (entry == nullptr) FailMissingKey(vm.values, at.List(at->a), at.In(at->b));
  return at.Out(entry->value);
}

MANYRUN_INSTRUCTION(DictGetOr) {
  const DictEntry* const entry = FindEntry(vm.values, at.List(at->a), at.In(at->b));
  return at.Out(entry != nullptr ? entry->value : at.In(at->c));
}

MANYRUN_INSTRUCTION(DictContains) {
  return at.Out(FindEntry(vm.values, at.List(at->a), at.In(at->b)) != nullptr ? 1 : 0);
}

MANYRUN_INSTRUCTION(DictSet) {
  SetEntry(vm.values, at.List(at->a), at.In(at->b), at.In(at->c));
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(SetAdd) {
  SetEntry(vm.values, at.List(at->a), at.In(at->b), Value::None());
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(DictPop) { return at.Out(PopEntry(vm.values, at.List(at->a), at.In(at->b))); }

MANYRUN_INSTRUCTION(DictClear) {
  ClearDict(vm.values, at.List(at->a));
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(DictLength) { return at.Out(at.List(at->a).dict.count); }
MANYRUN_INSTRUCTION(DictCopy) { return at.Out(CopyDict(vm.values, at.List(at->a))); }
MANYRUN_INSTRUCTION(DictLastKey) { return at.Out(LastKey(at.List(at->a))); }
MANYRUN_INSTRUCTION(DictFactory) { return at.Out(at.List(at->a).dict.factory); }

MANYRUN_INSTRUCTION(SetDictFactory) {
  at.List(at->a).dict.factory = at.In(at->b);
  return Flow::kNext;
}

static_assert(sizeof(DictIterator) == ResultWidth(Opcode::kStartDict) * sizeof(Value));

// It is used in place. Copying it whole, just after writing its fields, stalls the processor.
[[gnu::always_inline]] inline DictIterator& IteratorIn(Value* registers) {
  return *reinterpret_cast<DictIterator*>(registers);
}

MANYRUN_INSTRUCTION(StartDict) {
  IteratorIn(at.Result()) = DictIterator::Over(at.List(at->a));
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(ForDict) {
  const DictEntry* const entry = IteratorIn(at.frame + at->a).Next(vm.values);
  if (entry == nullptr) return at.JumpIf(true);
  at.frame[at->b] = entry->key;
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(DictValue) { return at.Out(IteratorIn(at.frame + at->a).value()); }

}  // namespace manyrun::vm::instructions

#endif  // MANYRUN_ENGINE_VM_EXECUTE_DICT_INSTRUCTIONS_H_
