#include "engine/vm/execute/flow.h"

#include <cstdint>

#include "engine/process/process_handle.h"
#include "engine/vm/runtime/unwinding.h"

namespace manyrun::vm {

Process* CatchRaised(Runtime& vm, Process& process) {
  if ((process.flags & Process::kRaised) == 0) return &process;
  const Raised raised{static_cast<uint8_t>(process.flags & Process::kRaised)};
  process.flags &= ~Process::kRaised;
  Exception exception = {.kind = kTimeoutRaised, .cause = 0, .remaining = process.duration};
  if (raised == Raised::kPreempted) exception.kind = kPreemptedRaised;
  if (raised == Raised::kInterrupt) {
    exception.kind = kInterruptRaised;
    exception.cause = process.handle->cause();
  }
  const Activation handler = Unwind(vm.image, process, CurrentActivation(process), exception);
  process.resume = handler.pc;
  process.frame = process.SlotOf(handler.frame);
  return &process;
}

Process* NextProcessSlowPath(Runtime& vm, Taken taken, Process* process) {
  while (process == nullptr && taken != Taken::kLastOfSlice) {
    if (taken == Taken::kNothing && !vm.world.Continue()) return Leave(vm, {Exit::kEventsEnded});
    taken = TakeEvent(vm, process);
  }
  if (process != nullptr) vm.scheduler().TraceStep(TraceKind::kRun, *process);
  if (taken == Taken::kLastOfSlice) return Leave(vm, {Exit::kSliceExpired, process});
  return CatchRaised(vm, *process);
}

}  // namespace manyrun::vm
