// The stubs, which are where a simulation spends most of its time. Each has its instruction inlined
// into it, with the fast paths of the objects that it uses. Machine code needs AVX anyway, so they
// use its shorter instructions too.

#include "engine/vm/x86/stubs.h"

#include <array>
#include <bit>
#include <cassert>
#include <cstddef>
#include <iterator>
#include <utility>

#include "engine/vm/execute/flow.h"
#include "engine/vm/execute/instructions.h"

namespace manyrun::vm::x86 {
namespace {

// Every stub that blocks ends by jumping here. A copy in each stub would be no quicker.
[[gnu::noinline, gnu::target("avx")]] Process* SharedNextProcess(Runtime& vm) {
  return NextProcess(vm);
}

// Runs an instruction whose operands machine code has passed in registers. It builds a copy of the
// instruction that reads them from a local array. The C++ compiler optimises the copy and the array
// away, and leaves the values in their registers.
template <Opcode kOpcode, auto kInstruction>
[[gnu::always_inline]] inline Flow RunWith(const Cursor& at, Runtime& vm, Value object,
                                           const std::array<double, 4>& numbers) {
  constexpr int kFields = std::size(kInstructionFields);
  std::array<Value, kFields> values = {};
  size_t taken = 0;
  const auto pass = [&]<size_t kField>() __attribute__((always_inline)) {
    if constexpr (IsValue(kOpcode, kField)) {
      constexpr bool kIsObject = IsObject(kOpcode, kField);
      values[kField] = kIsObject ? object : std::bit_cast<Value>(numbers[taken++]);
      return static_cast<Operand>(kField) - kFields;
    } else if constexpr (kField == 0) {
      return Operand{0};  // The frame that was passed starts at the result.
    } else {
      return at.pc->*kInstructionFields[kField];
    }
  };
  const Instruction copy =
      [&]<size_t... kField>(std::index_sequence<kField...>) __attribute__((always_inline)) {
        return Instruction { kOpcode, pass.template operator()<kField>()... };
      }(std::make_index_sequence<kFields>());
  Cursor at_copy = {&copy, at.frame, values.data() + kFields, at.process};
  return kInstruction(at_copy, vm);
}

template <Opcode kOpcode, auto kInstruction>
[[gnu::target("avx")]] Process* RunInstruction(const Instruction* next, Value* frame, Value object,
                                               Process* process, Runtime* vm, double first,
                                               double second, double third, double fourth) {
  Cursor at = {next - 1, frame, nullptr, process};
  at.SaveResumePoint();
  at.statics = vm->jit.statics;
  Flow flow = Flow::kNext;
  if constexpr (GetsOperands(kOpcode)) {
    flow = RunWith<kOpcode, kInstruction>(at, *vm, object, {first, second, third, fourth});
  } else {
    flow = kInstruction(at, *vm);
  }
  at.SaveFrameAfter<kOpcode>(flow);
  assert(flow != Flow::kNext || at.pc == next - 1);
  assert(flow == Flow::kNext || !FallsThrough(kOpcode) || Suspends(kOpcode) || MayJump(kOpcode));
  return flow == Flow::kNext ? nullptr : Follow<SharedNextProcess>(flow, at, *vm);
}

}  // namespace

Stub StubFor(Opcode opcode) {
#define MANYRUN_STUB(name, ...) RunInstruction<Opcode::k##name, instructions::name>,
  static constexpr Stub kStubs[] = {MANYRUN_OPCODES(MANYRUN_STUB)};
#undef MANYRUN_STUB
  return kStubs[static_cast<size_t>(opcode)];
}

}  // namespace manyrun::vm::x86
