#include "engine/vm/flow.h"

#include <cstdint>

#include "engine/process/process_handle.h"
#include "engine/vm/unwinding.h"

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
  const Activation handler = Unwind(vm.executable, process, LatestOf(process), exception);
  process.resume = handler.pc;
  process.frame = process.PlaceOf(handler.frame);
  return &process;
}

Process* NextProcessWithCare(Runtime& vm, Process* process, bool is_tired) {
  while (process == nullptr && !is_tired) {
    if (!vm.world.TakeEvent(process)) return Leave(vm, {Exit::kEngineStopped});
    is_tired = vm.work().Spend(WorkMeter::kStepsPerEvent);
  }
  if (process != nullptr) vm.scheduler().TraceStep(TraceKind::kRun, *process);
  return is_tired ? Leave(vm, {Exit::kSliceUsedUp, process}) : CatchRaised(vm, *process);
}

}  // namespace manyrun::vm
