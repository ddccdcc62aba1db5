// The loop that a simulation spends its time in. Events, the queue, resources and instructions are
// all compiled here together, and each instruction jumps straight to the next.

#include "engine/vm/interpreter.h"

#include <span>

#include "engine/vm/blocking_instructions.h"
#include "engine/vm/cell_instructions.h"
#include "engine/vm/control_instructions.h"
#include "engine/vm/cursor.h"
#include "engine/vm/effect_instructions.h"
#include "engine/vm/number_instructions.h"
#include "engine/vm/query_instructions.h"
#include "engine/vm/unwinding.h"

namespace manyrun::vm {
namespace {

[[gnu::noinline]] Activation Raise(Runtime& vm, Process& process) {
  const Raised raised{static_cast<uint8_t>(process.flags & Process::kRaised)};
  process.flags &= ~Process::kRaised;
  Exception exception = {.kind = kTimeoutRaised, .cause = 0, .remaining = process.duration};
  if (raised == Raised::kPreempted) exception.kind = kPreemptedRaised;
  if (raised == Raised::kInterrupt) {
    exception.kind = kInterruptRaised;
    exception.cause = process.handle->cause();
  }
  return Unwind(vm.executable, process, LatestOf(process), exception);
}

// Whether it cannot fail, block or be traced, or else saves its place by itself.
constexpr bool NeedsNoPlace(Opcode opcode) {
  using enum Opcode;
#define MANYRUN_MATCHES(name, signature) || opcode == k##name
  return (opcode >= kJump && opcode <= kLoop) || (opcode >= kAdd && opcode <= kMultiply) ||
         opcode == kMove || opcode == kNow || opcode == kAge ||
         opcode == kEnterJit MANYRUN_FUSED_OPCODES(MANYRUN_MATCHES);
#undef MANYRUN_MATCHES
}

// Keeps the process's record up to date, for blocking, traces and errors. A `try` in the loop would
// serve for errors, but would keep the compiler from holding values in registers.
template <Opcode kOpcode, auto kInstruction>
[[gnu::always_inline]] inline Flow Run(Cursor& at, Runtime& vm) {
  if constexpr (!NeedsNoPlace(kOpcode)) at.SavePlace();
  const Flow flow = kInstruction(at, vm);
  if constexpr (kOpcode == Opcode::kCall || kOpcode == Opcode::kReturn ||
                kOpcode == Opcode::kReraise) {
    if (flow != Flow::kProcessEnded) at.SaveFrame();
  }
  return flow;
}

// GCC cannot tell which instructions are common, and left to itself keeps the frame on the stack.
[[gnu::always_inline]] inline void KeepInRegisters([[maybe_unused]] Cursor& at) {
#if defined(__x86_64__) && !defined(__clang__)
  register const Instruction* pc asm("r15") = at.pc;
  register Value* frame asm("r13") = at.frame;
  register Process* process asm("rbx") = at.process;
  asm("" : "+r"(pc), "+r"(frame), "+r"(process));
  at = {pc, frame, at.statics, process};
#endif
}

// Only the function that has the labels can name them. So with `to_link`, it just does that job.
// NOLINTNEXTLINE(readability-function-size): the opcode list makes it long.
[[gnu::noinline]] Exit InterpretOrLink(Runtime* runtime, Process* process,
                                       const std::span<Instruction>* to_link) {
#define MANYRUN_LABEL(name, signature) &&Do##name,
  static const void* const kLabels[] = {MANYRUN_OPCODES(MANYRUN_LABEL)};
#undef MANYRUN_LABEL
#define MANYRUN_CONTINUE \
  KeepInRegisters(at);   \
  goto * at->code

  if (to_link != nullptr) {
    for (Instruction& linked : *to_link)
      linked.code = kLabels[static_cast<uint32_t>(linked.opcode)];
    return {};
  }

  Runtime& vm = *runtime;
  Cursor at{.statics = vm.statics(), .process = process};
  if (at.process != nullptr) goto resume;

next_event:
  if (Actor* const actor = vm.world.NextActor()) [[likely]] {
    at.process = vm.world.Dispatch(*actor);
  } else {
    return {Exit::kEngineStopped};
  }
  if (vm.work().Spend(WorkMeter::kStepsPerEvent)) [[unlikely]] {
    if (at.process != nullptr) vm.scheduler().TraceStep(TraceKind::kRun, *at.process);
    return {Exit::kSliceUsedUp, at.process};
  }
  if (at.process == nullptr) [[unlikely]] {
    goto next_event;
  }
  if ((at.process->flags & (Process::kTraced | Process::kRaised)) == 0) [[likely]] {
    at.pc = ResumePoint(*at.process);
    at.frame = FrameOf(*at.process);
    MANYRUN_CONTINUE;
  }
  vm.scheduler().TraceStep(TraceKind::kRun, *at.process);

resume:
  vm.world.SetCurrent(*at.process);
  at.pc = ResumePoint(*at.process);
  at.frame = FrameOf(*at.process);
  if ((at.process->flags & Process::kRaised) == 0) {
    MANYRUN_CONTINUE;
  }

raise: {
  const Activation handler = Raise(vm, *at.process);
  at.pc = handler.pc;
  at.frame = handler.frame;
  at.SaveFrame();
  MANYRUN_CONTINUE;
}

end_process:
  if (at.process->claims != nullptr || at.process->flags != 0) [[unlikely]] {
    PrepareToEnd(*at.process);
    if ((at.process->flags & Process::kScript) != 0) {
      vm.script_result = at.In(at->a);
      return {Exit::kScriptEnded};
    }
  }
  vm.scheduler().End(*at.process);
  goto next_event;

as_written:
  goto* kLabels[static_cast<uint32_t>(vm.executable.OpcodeOf(at.pc))];

pause:
  at.process->resume = at.pc;
  return {Exit::kSliceUsedUp, at.process};

  // Each instruction returns few of the flows, so the rest of its switch folds away.
#define MANYRUN_CASE(name, signature)                                    \
  Do##name : switch (Run<Opcode::k##name, instructions::name>(at, vm)) { \
    case Flow::kNext:                                                    \
      ++at.pc;                                                           \
      MANYRUN_CONTINUE;                                                  \
    case Flow::kJumped:                                                  \
      MANYRUN_CONTINUE;                                                  \
    case Flow::kJumpedAndTired:                                          \
      goto pause;                                                        \
    case Flow::kBlocked:                                                 \
      goto next_event;                                                   \
    case Flow::kRaised:                                                  \
      goto raise;                                                        \
    case Flow::kProcessEnded:                                            \
      goto end_process;                                                  \
    case Flow::kAsWritten:                                               \
      goto as_written;                                                   \
    default:                                                             \
      __builtin_unreachable();                                           \
  }
  MANYRUN_OPCODES(MANYRUN_CASE)
#undef MANYRUN_CASE
#undef MANYRUN_CONTINUE
}

}  // namespace

void Link(std::span<Instruction> code) { InterpretOrLink(nullptr, nullptr, &code); }

Exit Interpret(Runtime& vm, Process* process) { return InterpretOrLink(&vm, process, nullptr); }

}  // namespace manyrun::vm
