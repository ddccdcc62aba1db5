#ifndef MANYRUN_ENGINE_VM_EXECUTE_CELL_INSTRUCTIONS_H_
#define MANYRUN_ENGINE_VM_EXECUTE_CELL_INSTRUCTIONS_H_

#include "engine/replication/model_error.h"
#include "engine/vm/execute/cursor.h"
#include "engine/vm/values/arithmetic.h"
#include "engine/vm/values/cell_operations.h"
#include "engine/vm/values/comparison.h"
#include "engine/vm/values/slice.h"

namespace manyrun::vm::instructions {

MANYRUN_INSTRUCTION(NewCell) {
  Cell& cell = vm.heap.NewCell(at->c, at->b);
  const Value* from = at.frame + at->a;
  for (Value& item : cell.span()) item = *from++;
  return at.Out(cell.AsValue());
}

MANYRUN_INSTRUCTION(GetField) { return at.Out(at.NotNone<Cell>(at->a).items[at->b]); }

MANYRUN_INSTRUCTION(SetField) {
  vm.cells.Set(at.NotNone<Cell>(at->a), at->b, at.In(at->c));
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(GetItem) {
  const Cell& list = at.List(at->a);
  return at.Out(list.items[ResolveIndex(list, at.Number(at->b))]);
}

MANYRUN_INSTRUCTION(SetItem) {
  Cell& list = at.List(at->a);
  vm.cells.Set(list, ResolveIndex(list, at.Number(at->b)), at.In(at->c));
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(Length) { return at.Out(at.List(at->a).size); }

MANYRUN_INSTRUCTION(CheckLength) {
  const double size = at.List(at->a).size;
  if (size != at->b) [[unlikely]] {
    manyrun::Fail("cannot unpack {} items into {} names", size, static_cast<double>(at->b));
  }
  return Flow::kNext;
}

[[gnu::always_inline]] inline SliceBounds BoundsAt(const Cursor& at) {
  return {at.In(at->b), at.In(at->c), at.In(at->d)};
}

MANYRUN_INSTRUCTION(Slice) {
  return at.Out(at.In(at->a).Is(Value::Kind::kString)
                    ? vm.strings.Slice(at.Str(at->a), BoundsAt(at))
                    : vm.cells.Slice(at.List(at->a), BoundsAt(at)));
}

MANYRUN_INSTRUCTION(ToTuple) { return at.Out(vm.cells.ToTuple(at.List(at->a))); }
MANYRUN_INSTRUCTION(NewDeque) { return at.Out(vm.cells.NewDeque(at.In(at->a))); }

MANYRUN_INSTRUCTION(RangeView) {
  const auto [start, stop, step] = WholeRange(at.Number(at->a), at.Number(at->b), at.Number(at->c));
  return at.Out(vm.heap.ViewOfRange(start, stop, step).AsValue());
}

#define MANYRUN_LIST_CHANGE(name, ...)                        \
  MANYRUN_INSTRUCTION(name) {                                 \
    vm.cells.name(at.List(at->a) __VA_OPT__(, ) __VA_ARGS__); \
    return Flow::kNext;                                       \
  }
MANYRUN_LIST_CHANGE(Append, at.In(at->b))
MANYRUN_LIST_CHANGE(Extend, at.List(at->b))
MANYRUN_LIST_CHANGE(Insert, at.Number(at->b), at.In(at->c))
MANYRUN_LIST_CHANGE(Remove, at.In(at->b))
MANYRUN_LIST_CHANGE(Clear)
MANYRUN_LIST_CHANGE(RepeatInPlace, at.Number(at->b))
MANYRUN_LIST_CHANGE(PushFront, at.In(at->b))
MANYRUN_LIST_CHANGE(Reverse)
MANYRUN_LIST_CHANGE(SetSlice, BoundsAt(at), at.List(at->e))
MANYRUN_LIST_CHANGE(DeleteSlice, BoundsAt(at))
#undef MANYRUN_LIST_CHANGE

MANYRUN_INSTRUCTION(Pop) { return at.Out(vm.cells.Pop(at.List(at->a), at.Number(at->b))); }

MANYRUN_INSTRUCTION(IndexOf) {
  return at.Out(static_cast<double>(vm.cells.IndexOf(at.List(at->a), at.In(at->b))));
}

MANYRUN_INSTRUCTION(Contains) {
  return at.Out(vm.cells.Find(at.List(at->a), at.In(at->b)) ? 1 : 0);
}

MANYRUN_INSTRUCTION(Concatenate) {
  return at.Out(vm.cells.Concatenate(at.List(at->a), at.List(at->b)));
}

MANYRUN_INSTRUCTION(Repeat) { return at.Out(vm.cells.Repeat(at.List(at->a), at.Number(at->b))); }

MANYRUN_INSTRUCTION(Sort) {
  return at.Out(
      manyrun::vm::Sort(vm.values, at.List(at->a), at.List(at->b), at.Number(at->c) != 0));
}

MANYRUN_INSTRUCTION(Equals) { return at.Out(Equal(vm.values, at.In(at->a), at.In(at->b)) ? 1 : 0); }
MANYRUN_INSTRUCTION(Order) {
  return at.Out(manyrun::vm::Order(vm.values, at.In(at->a), at.In(at->b)));
}

}  // namespace manyrun::vm::instructions

#endif  // MANYRUN_ENGINE_VM_EXECUTE_CELL_INSTRUCTIONS_H_
