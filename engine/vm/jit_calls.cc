#include "engine/vm/jit_calls.h"

#include <utility>

#include "engine/vm/cell_instructions.h"
#include "engine/vm/control_instructions.h"
#include "engine/vm/cursor.h"
#include "engine/vm/effect_instructions.h"
#include "engine/vm/number_instructions.h"
#include "engine/vm/query_instructions.h"

namespace manyrun::vm {
namespace {

constexpr bool IsCallable(Opcode opcode) {
  using enum Opcode;
  if (SignatureOf(opcode).starts_with('j')) return opcode == kPrint;  // Which always jumps.
  return FallsThrough(opcode) && opcode != kCall;
}

template <auto kInstruction>
JitContext* CallInstruction(JitContext* context, Value* frame, const Instruction* pc) noexcept {
  Runtime& vm = *context->vm;
  Cursor at{.pc = pc,
            .frame = frame,
            .statics = context->statics,
            .process = static_cast<Process*>(&vm.world.current())};
  at.SavePlace();
  try {
    kInstruction(at, vm);
    return context;
  } catch (...) {
    context->error = std::current_exception();
    return nullptr;
  }
}

template <Opcode kOpcode, auto kInstruction>
constexpr JitCall CallOrNull() {
  if constexpr (IsCallable(kOpcode)) return CallInstruction<kInstruction>;
  return nullptr;
}

}  // namespace

const Instruction* PausePoint(JitContext& context) {
  if (context.error) std::rethrow_exception(std::exchange(context.error, nullptr));
  return context.paused_at;
}

JitCall JitCallFor(Opcode opcode) {
  switch (opcode) {
#define MANYRUN_CASE(name, signature) \
  case Opcode::k##name:               \
    return CallOrNull<Opcode::k##name, instructions::name>();
    MANYRUN_FRAGMENT_OPCODES(MANYRUN_CASE)
    MANYRUN_DRAW_OPCODES(MANYRUN_CASE)
    MANYRUN_EFFECT_OPCODES(MANYRUN_CASE)
    MANYRUN_QUICK_EFFECT_OPCODES(MANYRUN_CASE)
#undef MANYRUN_CASE
    default:
      return nullptr;
  }
}

}  // namespace manyrun::vm
