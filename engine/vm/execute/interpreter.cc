// Runs a program where there is no machine code for it. Events, the queue, resources and
// instructions are all compiled here together, and each instruction jumps straight to the next.

#include "engine/vm/execute/interpreter.h"

#include <cstdint>
#include <span>

#include "engine/vm/execute/flow.h"
#include "engine/vm/execute/instructions.h"

namespace manyrun::vm {
namespace {

// Only the function that has the labels can name them. So with `to_link`, it just does that job.
// NOLINTNEXTLINE(readability-function-size): the opcode list makes it long.
[[gnu::noinline]] void InterpretOrLink(Runtime* vm, Process* first,
                                       const std::span<Instruction>* to_link) {
#define MANYRUN_LABEL(name, ...) &&Do##name,
  static const void* const kLabels[] = {MANYRUN_OPCODES(MANYRUN_LABEL)};
#undef MANYRUN_LABEL
  if (to_link != nullptr) {
    for (Instruction& each : *to_link) each.code = kLabels[static_cast<uint32_t>(each.opcode)];
    return;
  }

  Cursor at{.statics = vm->statics(), .process = first};
  Flow flow = Flow::kNext;
resume:
  at.pc = ResumePoint(*at.process);
  at.frame = FrameOf(*at.process);
  goto * at->code;

follow:
  at.process = Follow(flow, at, *vm);
  if (at.process == nullptr) return;
  goto resume;

  // Each instruction returns few of the flows, so the tests for the others fold away.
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

void LinkToInterpreter(std::span<Instruction> code) { InterpretOrLink(nullptr, nullptr, &code); }

void Interpret(Runtime& vm, Process& first) { InterpretOrLink(&vm, &first, nullptr); }

}  // namespace manyrun::vm
