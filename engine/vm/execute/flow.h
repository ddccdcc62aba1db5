// What happens between instructions: events, exceptions, pauses and the end of a process. The
// interpreter and machine code share this code.
//
// A function that returns a process gives the one to run next, from its ResumePoint. If that is
// null, vm.exit says why there is none.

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

// If the process has raised an exception, moves it to the handler.
Process* CatchRaised(Runtime& vm, Process& process);

enum class Taken { kNothing, kEvent, kLastOfSlice };

// Takes one event, and sets `process` to the process that it wakes, if any.
[[gnu::always_inline]] inline Taken TakeEvent(Runtime& vm, Process*& process) {
  if (!vm.world.TakeEvent(process)) [[unlikely]] {
    return Taken::kNothing;
  }
  if (vm.work().Spend(WorkCounter::kStepsPerEvent)) [[unlikely]] {
    return Taken::kLastOfSlice;
  }
  return Taken::kEvent;
}

// The rest of NextProcess: a trace, an exception, the end of a slice, or an event with no process.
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
void PrepareToEnd(const Runtime& vm, Process& process, Value result);

// Returns false if the process was a script, in which case no event should be taken next.
[[gnu::always_inline]] inline bool EndProcess(const Cursor& at, Runtime& vm) {
  if (at.process->claims != nullptr || at.process->flags != 0) [[unlikely]] {
    PrepareToEnd(vm, *at.process, at.In(at->a));
    if ((at.process->flags & Process::kScript) != 0) {
      vm.script_result = at.In(at->a);
      return false;
    }
  }
  vm.scheduler().End(*at.process);
  return true;
}

// Does what `flow` asks for, which must not be kNext.
[[gnu::always_inline]] inline Process* Follow(Flow flow, const Cursor& at, Runtime& vm) {
  switch (flow) {
    case Flow::kJumped:
    case Flow::kSliceExpired:
      at.process->resume = at.pc;
      return flow == Flow::kJumped ? at.process : Leave(vm, {Exit::kSliceExpired, at.process});
    case Flow::kCallbackEnded:
      return Leave(vm, {Exit::kCallbackEnded});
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
