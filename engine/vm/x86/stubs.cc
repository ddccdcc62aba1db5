// The stubs, which are where a simulation spends most of its time. Each has its instruction inlined
// into it, and, if it may block, the event queue and the fast paths of resources too.

#include "engine/vm/x86/stubs.h"

#include <array>
#include <bit>
#include <cassert>
#include <cstddef>
#include <exception>
#include <iterator>
#include <utility>

#include "engine/vm/execute/flow.h"
#include "engine/vm/execute/instructions.h"

namespace manyrun::vm::x86 {
namespace {

// NextProcess needs many registers. A stub whose call is often served at once is quicker if it does
// not have to save them, so it calls this.
[[gnu::noinline]] Process* NextProcessOutOfLine(Runtime& vm) { return NextProcess(vm); }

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
Process* RunInstruction(Runtime* vm, Process* process, Value* frame, const Instruction* pc,
                        Value object, double first, double second, double third,
                        double fourth) noexcept {
  Cursor at = {pc, frame, vm->jit.statics, process};
  at.SaveResumePoint();
  try {
    Flow flow = Flow::kNext;
    if constexpr (GetsOperands(kOpcode)) {
      flow = RunWith<kOpcode, kInstruction>(at, *vm, object, {first, second, third, fourth});
    } else {
      flow = kInstruction(at, *vm);
    }
    at.SaveFrameAfter<kOpcode>(flow);
    assert(flow != Flow::kNext || at.pc == pc);
    if (flow == Flow::kNext) return nullptr;
    constexpr bool kIsOutOfLine = MayBlock(kOpcode) && !AlwaysBlocks(kOpcode);
    Process* const next =
        kIsOutOfLine && flow == Flow::kBlocked ? NextProcessOutOfLine(*vm) : Follow(flow, at, *vm);
    if (next != nullptr) [[likely]] {
      return next;
    }
  } catch (...) {
    vm->jit.error = std::current_exception();
  }
  return &vm->jit.halt;
}

}  // namespace

Stub StubFor(Opcode opcode) {
#define MANYRUN_STUB(name, ...) RunInstruction<Opcode::k##name, instructions::name>,
  static constexpr Stub kStubs[] = {MANYRUN_OPCODES(MANYRUN_STUB)};
#undef MANYRUN_STUB
  return kStubs[static_cast<size_t>(opcode)];
}

}  // namespace manyrun::vm::x86
