// The interpreter, which runs a program that has no machine code. It uses direct threading: each
// instruction ends with a computed goto to the next. The instructions, the event queue and the fast
// paths of resources are all inlined into this one function.

#include "engine/vm/execute/interpreter.h"

#include <cstdint>
#include <span>

#include "engine/vm/execute/flow.h"
#include "engine/vm/execute/instructions.h"
#include "engine/vm/execute/profiler.h"

namespace manyrun::vm {
namespace {

struct Linking {
  std::span<Instruction> code;
  bool is_profiled;
};

// Only this function can take the addresses of its labels. So if `to_link` is given, it stores
// those addresses in the instructions, and runs nothing.
// NOLINTNEXTLINE(readability-function-size): the opcode list makes it long.
[[gnu::noinline]] void InterpretOrLink(Runtime* vm, Process* first, const Linking* to_link) {
#define MANYRUN_LABEL(name, ...) &&Do##name,
  static const void* const kLabels[] = {MANYRUN_OPCODES(MANYRUN_LABEL)};
#undef MANYRUN_LABEL
  if (to_link != nullptr) {
    for (Instruction& each : to_link->code) {
      each.code = to_link->is_profiled ? &&profile : kLabels[static_cast<uint32_t>(each.opcode)];
    }
    return;
  }

  Cursor at{.statics = vm->statics(), .process = first};
  Flow flow = Flow::kNext;
resume:
  at.pc = ResumePoint(*at.process);
  at.frame = FrameOf(*at.process);
  goto * at->code;

profile:
  vm->profiler->Step(*at.process, at.pc, at.frame);
  goto* kLabels[static_cast<uint32_t>(at->opcode)];

follow:
  if (vm->profiler != nullptr && (flow == Flow::kBlocked || flow == Flow::kProcessEnded))
      [[unlikely]] {
    vm->profiler->EndTurn();
  }
  at.process = Follow(flow, at, *vm);
  if (at.process == &vm->halt) return;
  goto resume;

  // Each instruction can return only a few of the flows, so the compiler drops the other tests.
#define MANYRUN_CASE(name, ...)                                  \
  Do##name : at.SaveResumePoint();                               \
  flow = instructions::name(at, *vm);                            \
  at.SaveFrameAfter<Opcode::k##name>(flow);                      \
  if (flow != Flow::kNext && flow != Flow::kJumped) goto follow; \
  if (flow == Flow::kNext) ++at.pc;                              \
  goto * at->code;
  MANYRUN_OPCODES(MANYRUN_CASE)
#undef MANYRUN_CASE
}

}  // namespace

void LinkToInterpreter(std::span<Instruction> code, bool is_profiled) {
  const Linking linking = {code, is_profiled};
  InterpretOrLink(nullptr, nullptr, &linking);
}

void Interpret(Runtime& vm, Process& first) {
  if (vm.profiler == nullptr || vm.evaluating == nullptr) [[likely]] {
    return InterpretOrLink(&vm, &first, nullptr);
  }
  const Profiler::CallbackScope scope(*vm.profiler, ResumePoint(first));
  InterpretOrLink(&vm, &first, nullptr);
}

}  // namespace manyrun::vm
