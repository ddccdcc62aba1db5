#ifndef MANYRUN_ENGINE_VM_EXECUTE_CONTROL_INSTRUCTIONS_H_
#define MANYRUN_ENGINE_VM_EXECUTE_CONTROL_INSTRUCTIONS_H_

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "engine/metrics/meter.h"
#include "engine/replication/model_error.h"
#include "engine/vm/execute/cursor.h"
#include "engine/vm/execute/fragment.h"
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

MANYRUN_INSTRUCTION(CheckOrdered) {
  if (vm.in_output && std::isunordered(at.Number(at->a), at.Number(at->b))) [[unlikely]] {
    FailBadNumber("a key", "a number", kUndefined);
  }
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(Jump) { return at.JumpIf(true); }
MANYRUN_INSTRUCTION(Loop) { return at.Repeat(vm.work()); }

#define MANYRUN_BRANCHES(name, condition)                            \
  MANYRUN_INSTRUCTION(JumpIf##name) { return at.JumpIf(condition); } \
  MANYRUN_INSTRUCTION(JumpUnless##name) { return at.JumpIf(!(condition)); }
MANYRUN_BRANCHES(True, at.Number(at->a) != 0)
MANYRUN_BRANCHES(Less, at.Number(at->a) < at.Number(at->b))
MANYRUN_BRANCHES(AtMost, at.Number(at->a) <= at.Number(at->b))
MANYRUN_BRANCHES(Equal, at.Number(at->a) == at.Number(at->b))
MANYRUN_BRANCHES(Same, at.In(at->a).SameAs(at.In(at->b)))
#undef MANYRUN_BRANCHES

// A range's registers are its next number, its end and its step, as integers.
MANYRUN_INSTRUCTION(StartRange) {
  const std::array range = WholeRange(at.Number(at->b), at.Number(at->c), at.Number(at->d));
  for (int i = 0; i < 3; ++i) at.frame[at->a + i] = std::bit_cast<Value>(range[i]);
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(ForRange) {
  Value* const range = at.frame + at->a;
  const auto next = std::bit_cast<int64_t>(range[0]);
  const auto stop = std::bit_cast<int64_t>(range[1]);
  const auto step = std::bit_cast<int64_t>(range[2]);
  if (step > 0 ? next >= stop : next <= stop) return Flow::kNext;
  range[0] = std::bit_cast<Value>(next + step);
  at.frame[at->b] = Value(static_cast<double>(next));
  return at.Repeat(vm.work());
}

// A walk's registers are its list and the place of its next item, as an integer.
MANYRUN_INSTRUCTION(StartList) {
  at.frame[at->a] = at.In(at->b);
  at.frame[at->a + 1] = std::bit_cast<Value>(uint64_t{0});
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(ForList) {
  Value* const walk = at.frame + at->a;
  const Cell& list = *walk[0].pointer<Cell>();
  const auto place = std::bit_cast<uint64_t>(walk[1]);
  if (place >= list.size) return Flow::kNext;
  walk[1] = std::bit_cast<Value>(place + 1);
  at.frame[at->b] = list.items[place];
  return at.Repeat(vm.work());
}

MANYRUN_INSTRUCTION(Call) {
  const Function& callee = vm.program().functions[at->a];
  at.frame += at->b;
  SaveReturnAddress(at.frame, at.pc);
  at.pc = vm.image.EntryOf(callee);
  return vm.work().Spend(callee.length) ? Flow::kSliceExpired : Flow::kJumped;
}

MANYRUN_INSTRUCTION(Return) {
  if (at.frame == at.process->registers()) return Flow::kProcessEnded;
  const Value result = at.In(at->a);
  const Activation caller = CallerOf(at.frame);
  at.pc = caller.pc;
  at.frame = caller.frame;
  at.Out(result);
  ++at.pc;
  return Flow::kJumped;
}

MANYRUN_INSTRUCTION(End) { return Flow::kProcessEnded; }

MANYRUN_INSTRUCTION(EndFragment) { return Flow::kFragmentEnded; }

[[noreturn, gnu::cold]] inline void FailWithFormat(Runtime& vm, int32_t format,
                                                   const Value* values) {
  throw ModelError{
      FormatValues(vm.program(), vm.scheduler(), vm.program().formats[format], values)};
}

MANYRUN_INSTRUCTION(Fail) { FailWithFormat(vm, at->a, at.frame + at->b); }

MANYRUN_INSTRUCTION(Print) {
  if (vm.scheduler().tracing()) [[unlikely]] {
    RunPrint(vm, *at.process, at.frame, at.pc);
  }
  return at.JumpIf(true);
}

MANYRUN_INSTRUCTION(Reraise) {
  const Value* const caught = at.frame + at->a;
  const Activation handler = Unwind(vm.image, *at.process, {at.pc, at.frame},
                                    {caught[0].number(), caught[1].number(), caught[2].number()});
  at.pc = handler.pc;
  at.frame = handler.frame;
  return Flow::kJumped;
}

}  // namespace manyrun::vm::instructions

#endif  // MANYRUN_ENGINE_VM_EXECUTE_CONTROL_INSTRUCTIONS_H_
