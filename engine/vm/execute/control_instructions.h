#ifndef MANYRUN_ENGINE_VM_EXECUTE_CONTROL_INSTRUCTIONS_H_
#define MANYRUN_ENGINE_VM_EXECUTE_CONTROL_INSTRUCTIONS_H_

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "engine/metrics/meter.h"
#include "engine/replication/model_error.h"
#include "engine/vm/execute/callbacks.h"
#include "engine/vm/execute/cursor.h"
#include "engine/vm/runtime/unwinding.h"
#include "engine/vm/values/arithmetic.h"
#include "engine/vm/values/formatting.h"

namespace manyrun::vm::instructions {

MANYRUN_INSTRUCTION(Move) { return at.Out(at.In(at->a)); }

MANYRUN_INSTRUCTION(CheckAssigned) {
  if (at.In(at->a).Is(Value::Kind::kUnassigned)) [[unlikely]] {
    manyrun::Fail("`{}` is used before it has been given a value",
                  std::string_view(vm.program().texts[at->b]));
  }
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(CheckAttribute) {
  if (at.In(at->a).Is(Value::Kind::kUnassigned)) [[unlikely]] {
    manyrun::Fail("{}", std::string_view(vm.program().texts[at->b]));
  }
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(CheckNotNone) {
  if (at.In(at->a).Is(Value::Kind::kNone)) [[unlikely]] {
    FailNone();
  }
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(ShapeOf) { return at.Out(at.NotNone<Cell>(at->a).shape); }

MANYRUN_INSTRUCTION(CheckOrdered) {
  if (vm.in_output && std::isunordered(at.Number(at->a), at.Number(at->b))) [[unlikely]] {
    FailBadNumber("a key", "a number", kUndefined);
  }
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(Jump) { return at.JumpIf(true); }

MANYRUN_INSTRUCTION(Loop) {
  const int32_t steps = at->a;
  at.pc += at->to;
  return vm.work().Spend(steps) ? Flow::kSliceExpired : Flow::kJumped;
}

#define MANYRUN_BRANCHES(name, condition)                            \
  MANYRUN_INSTRUCTION(JumpIf##name) { return at.JumpIf(condition); } \
  MANYRUN_INSTRUCTION(JumpUnless##name) { return at.JumpIf(!(condition)); }
MANYRUN_BRANCHES(True, at.Number(at->a) != 0)
MANYRUN_BRANCHES(Less, at.Number(at->a) < at.Number(at->b))
MANYRUN_BRANCHES(AtMost, at.Number(at->a) <= at.Number(at->b))
MANYRUN_BRANCHES(Equal, at.Number(at->a) == at.Number(at->b))
MANYRUN_BRANCHES(Same, at.In(at->a).SameAs(at.In(at->b)))
#undef MANYRUN_BRANCHES

// An iterator's registers hold integers, apart from a list itself. See ResultWidth.
MANYRUN_INSTRUCTION(StartRange) {
  const std::array range = WholeRange(at.Number(at->a), at.Number(at->b), at.Number(at->c));
  for (int i = 0; i < 3; ++i) at.Result()[i] = std::bit_cast<Value>(range[i]);
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(ForRange) {
  Value* const range = at.frame + at->a;
  const auto next = std::bit_cast<int64_t>(range[0]);
  const auto stop = std::bit_cast<int64_t>(range[1]);
  const auto step = std::bit_cast<int64_t>(range[2]);
  if (step > 0 ? next >= stop : next <= stop) return at.JumpIf(true);
  range[0] = std::bit_cast<Value>(next + step);
  at.frame[at->b] = Value(static_cast<double>(next));
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(StartList) {
  at.Result()[0] = at.In(at->a);
  at.Result()[1] = std::bit_cast<Value>(uint64_t{0});
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(ForList) {
  Value* const iterator = at.frame + at->a;
  const Cell& list = *iterator[0].pointer<Cell>();
  const auto index = std::bit_cast<uint64_t>(iterator[1]);
  if (index >= list.size) return at.JumpIf(true);
  iterator[1] = std::bit_cast<Value>(index + 1);
  at.frame[at->b] = list.items[index];
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(Call) {
  const Function& callee = vm.program().functions[at->a];
  at.frame += at->b;
  SaveReturnAddress(at.frame, at.pc);
  at.pc = vm.image.EntryOf(callee);
  return vm.work().Spend(callee.work) ? Flow::kSliceExpired : Flow::kJumped;
}

MANYRUN_INSTRUCTION(Return) {
  if (at.frame == at.process->registers()) return Flow::kProcessEnded;
  const Value result = at.In(at->a);
  const Activation caller = CallerBelow(at.frame);
  at.pc = caller.pc;
  at.frame = caller.frame;
  at.Out(result);
  ++at.pc;
  return Flow::kJumped;
}

MANYRUN_INSTRUCTION(CallInCycle) {
  const Function& callee = vm.program().functions[at->a];
  SaveFrame(vm.heap, at.frame, at.pc);
  for (int32_t i = 0; i < callee.arity; ++i) at.frame[i] = at.frame[at->b + i];
  at.pc = vm.image.EntryOf(callee);
  // The registers that it saves are not counted, as their number depends on the optimiser.
  return vm.work().Spend(callee.work) ? Flow::kSliceExpired : Flow::kJumped;
}

MANYRUN_INSTRUCTION(ReturnInCycle) {
  const Value result = at.In(at->a);
  const Activation caller = CallerOf({at.pc, at.frame});
  RestoreFrame(caller);
  at.pc = caller.pc;
  at.frame = caller.frame;
  at.Out(result);
  ++at.pc;
  return Flow::kJumped;
}

MANYRUN_INSTRUCTION(End) { return Flow::kProcessEnded; }

MANYRUN_INSTRUCTION(EndCallback) {
  vm.callback_result = at.In(at->a);
  return Flow::kCallbackEnded;
}

[[noreturn, gnu::cold]] inline void FailWithFormat(Runtime& vm, int32_t format,
                                                   const Value* values) {
  throw ModelError{FormatValues(vm.values, vm.program().formats[format], values)};
}

MANYRUN_INSTRUCTION(Fail) { FailWithFormat(vm, at->a, at.frame + at->b); }

MANYRUN_INSTRUCTION(RunPrint) {
  if (vm.scheduler().traces(TraceKind::kPrint)) [[unlikely]] {
    EvaluatePrint(vm, *at.process);
  }
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(Print) {
  vm.scheduler().WriteTrace(TraceKind::kPrint, at.process, {}, 0,
                            FormatValues(vm.values, vm.program().formats[at->a], at.frame + at->b));
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(Reraise) {
  const Value* const caught = at.frame + at->a;
  const Activation handler = Unwind(vm, *at.process, {at.pc, at.frame},
                                    {caught[0].number(), caught[1].number(), caught[2].number()});
  at.pc = handler.pc;
  at.frame = handler.frame;
  return Flow::kJumped;
}

}  // namespace manyrun::vm::instructions

#endif  // MANYRUN_ENGINE_VM_EXECUTE_CONTROL_INSTRUCTIONS_H_
