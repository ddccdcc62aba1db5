// What happens between instructions: events, exceptions, pauses and the end of a process. The
// interpreter and machine code share this code.
//
// A function that returns a process gives the one to run next, from its ResumePoint. If that is
// the dummy vm.halt, vm.exit says why there is none.

#ifndef MANYRUN_ENGINE_VM_EXECUTE_FLOW_H_
#define MANYRUN_ENGINE_VM_EXECUTE_FLOW_H_

#include "engine/process/process.h"
#include "engine/vm/execute/cursor.h"
#include "engine/vm/runtime/runtime.h"

namespace manyrun::vm {

inline Process* Leave(Runtime& vm, Exit exit) {
  vm.exit = exit;
  return &vm.halt;
}

// If the process has raised an exception, moves it to the handler.
Process* CatchRaised(Runtime& vm, Process& process);

// Takes events until one wakes a process. If an event has been taken already, `process` is the one
// that it woke, if any, and `is_last_of_slice` says whether it used up the slice of work.
Process* NextProcessSlowPath(Runtime& vm, Process* process = nullptr,
                             bool is_last_of_slice = false);

[[gnu::always_inline]] inline Process* NextProcess(Runtime& vm) {
  Process* process = nullptr;
  if (!vm.world.TakeEvent</*kFastPathOnly=*/true>(process)) [[unlikely]] {
    return NextProcessSlowPath(vm);
  }
  if (vm.work().Spend(WorkCounter::kStepsPerEvent)) [[unlikely]] {
    return NextProcessSlowPath(vm, process, /*is_last_of_slice=*/true);
  }
  if (process == nullptr || (process->flags & (Process::kTraced | Process::kRaised)) != 0)
      [[unlikely]] {
    return NextProcessSlowPath(vm, process);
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

// Does what `flow` asks for, which must not be kNext. kNextProcess is NextProcess, or calls it.
template <auto kNextProcess = NextProcess>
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
      return kNextProcess(vm);
    default:
      __builtin_unreachable();
  }
}

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_EXECUTE_FLOW_H_
