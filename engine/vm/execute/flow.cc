#include "engine/vm/execute/flow.h"

#include <fmt/format.h>

#include <cstdint>

#include "engine/objects/resource.h"
#include "engine/process/process_handle.h"
#include "engine/replication/model_error.h"
#include "engine/vm/runtime/unwinding.h"

namespace manyrun::vm {

Process* CatchRaised(Runtime& vm, Process& process) {
  if ((process.flags & Process::kRaised) == 0) return &process;
  const Raised raised{static_cast<uint8_t>(process.flags & Process::kRaised)};
  process.flags &= ~Process::kRaised;
  vm.world.unless_calls().End(process);
  Exception exception = {.kind = kTimeoutRaised, .cause = 0, .remaining = process.duration};
  if (raised == Raised::kPreempted) exception.kind = kPreemptedRaised;
  if (raised == Raised::kInterrupt) {
    exception.kind = kInterruptRaised;
    exception.cause = process.handle->cause();
  }
  const Activation handler = Unwind(vm, process, CurrentActivation(process), exception);
  process.resume = handler.pc;
  process.frame = process.SlotOf(handler.frame);
  return &process;
}

Process* NextProcessSlowPath(Runtime& vm, Process* process, bool is_last_of_slice) {
  while (process == nullptr && !is_last_of_slice) {
    if (vm.world.TakeEvent(process)) {
      is_last_of_slice = vm.work().Spend(WorkCounter::kStepsPerEvent);
    } else if (!vm.world.Continue()) {
      return Leave(vm, {Exit::kEventsEnded});
    }
  }
  if (process != nullptr) vm.scheduler().TraceStep(TraceKind::kRun, *process);
  if (is_last_of_slice) return Leave(vm, {Exit::kSliceExpired, process});
  return CatchRaised(vm, *process);
}

void PrepareToEnd(const Runtime& vm, Process& process, Value result) {
  if (const Claim* const claim = process.claims) {
    throw ModelError{
        fmt::format("`{}` ends while it still holds {} of `{}`", TypeOf(process)->name,
                    Show(AmountOf(*claim)), static_cast<Resource*>(claim->target)->name),
        "release it on every path, or seize it in a `with`", ModelError::kOfFunction};
  }
  if ((process.flags & Process::kHasHandle) == 0) return;
  if (vm.image.Uses(Opcode::kProcessResult)) process.handle->result = result;
  process.handle->Detach();
}

}  // namespace manyrun::vm
