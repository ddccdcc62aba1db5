// What happens between instructions: events, exceptions, pauses and the end of a process. The
// interpreter and machine code share it.
//
// Each function gives the process to run next, from its ResumePoint. If that is null, vm.exit says
// why there is none.

#ifndef MANYRUN_ENGINE_VM_EXECUTE_FLOW_H_
#define MANYRUN_ENGINE_VM_EXECUTE_FLOW_H_

#include "engine/process/process.h"
#include "engine/vm/execute/cursor.h"
#include "engine/vm/runtime/runtime.h"

namespace manyrun::vm {

inline Process* Leave(Runtime& vm, Exit exit) {
  vm.exit = exit;
  return nullptr;
}

// Moves the process to the handler of what it has raised, if anything.
Process* CatchRaised(Runtime& vm, Process& process);

enum class Taken { kNothing, kEvent, kLastOfSlice };

// Sets `process` to the one that the event gives, if any.
[[gnu::always_inline]] inline Taken TakeEvent(Runtime& vm, Process*& process) {
  if (!vm.world.TakeEvent(process)) [[unlikely]] {
    return Taken::kNothing;
  }
  if (vm.work().Spend(WorkCounter::kStepsPerEvent)) [[unlikely]] {
    return Taken::kLastOfSlice;
  }
  return Taken::kEvent;
}

// The rest of NextProcess, for anything unusual.
Process* NextProcessSlowPath(Runtime& vm, Taken taken, Process* process);

[[gnu::always_inline]] inline Process* NextProcess(Runtime& vm) {
  Process* process = nullptr;
  if (const Taken taken = TakeEvent(vm, process); taken != Taken::kEvent) [[unlikely]] {
    return NextProcessSlowPath(vm, taken, process);
  }
  if (process == nullptr || (process->flags & (Process::kTraced | Process::kRaised)) != 0)
      [[unlikely]] {
    return NextProcessSlowPath(vm, Taken::kEvent, process);
  }
  return process;
}

// The slow path of EndProcess. Fails the model if the process still holds units of a resource, and
// otherwise wakes any processes that have joined it.
void PrepareToEnd(Process& process);

// Returns false for a script, after which no event is taken.
[[gnu::always_inline]] inline bool EndProcess(const Cursor& at, Runtime& vm) {
  if (at.process->claims != nullptr || at.process->flags != 0) [[unlikely]] {
    PrepareToEnd(*at.process);
    if ((at.process->flags & Process::kScript) != 0) {
      vm.script_result = at.In(at->a);
      return false;
    }
  }
  vm.scheduler().End(*at.process);
  return true;
}

// After any flow but kNext.
[[gnu::always_inline]] inline Process* Follow(Flow flow, const Cursor& at, Runtime& vm) {
  switch (flow) {
    case Flow::kJumped:
    case Flow::kSliceExpired:
      at.process->resume = at.pc;
      return flow == Flow::kJumped ? at.process : Leave(vm, {Exit::kSliceExpired, at.process});
    case Flow::kRaised:
      return CatchRaised(vm, *at.process);
    case Flow::kProcessEnded:
      if (!EndProcess(at, vm)) return Leave(vm, {Exit::kScriptEnded});
      [[fallthrough]];
    case Flow::kBlocked:
      return NextProcess(vm);
    default:
      __builtin_unreachable();
  }
}

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_EXECUTE_FLOW_H_
