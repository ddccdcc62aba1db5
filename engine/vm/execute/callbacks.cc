#include "engine/vm/execute/callbacks.h"

#include <array>
#include <optional>
#include <string>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "engine/vm/runtime/unwinding.h"

namespace manyrun::vm {
namespace {

// RunOf as a table, which saves searching a signature at each call.
constexpr auto kRunFields = [] {
  std::array<int32_t Instruction::*, kOpcodeCount> fields = {};
  for (uint32_t i = 0; i < kOpcodeCount; ++i) {
    fields[i] = kInstructionFields[RunFieldOf(Opcode{i}).value_or(0)];
  }
  return fields;
}();

}  // namespace

Value RunCallback(Runtime& vm, Process& process, const Function& callback) {
  bool is_running = false;
  try {
    // It cannot pause, so when its slice expires it only checks the limits.
    for (int64_t steps = callback.work;; steps = 0) {
      vm.work().SpendWithoutPause(steps);
      is_running = true;
      vm.image.Run(vm, process);
      is_running = false;
      if (vm.exit.reason == Exit::kCallbackEnded) return vm.callback_result;
    }
  } catch (ModelError& error) {
    const Activation at = {ResumePoint(process) - (is_running ? 1 : 0), FrameOf(process)};
    throw Locate(vm.image, process, at, std::move(error));
  }
}

CallbackFrame::CallbackFrame(Runtime& vm, Process& process)
    : vm_(vm),
      process_(process),
      instruction_(ResumePoint(process) - 1),
      frame_(FrameOf(process) +
             instruction_->*kRunFields[static_cast<size_t>(instruction_->opcode)]),
      outer_(std::exchange(vm.evaluating, &process)) {
  SaveReturnAddress(frame_, instruction_);
}

Value CallbackFrame::Evaluate(int32_t function, uint8_t watcher) {
  const absl::Cleanup come_back = [this, frame = process_.frame, watcher = vm_.watcher] {
    process_.resume = instruction_ + 1;
    process_.frame = frame;
    vm_.watcher = watcher;
  };
  const Function& callback = vm_.program().functions[function];
  process_.resume = vm_.image.EntryOf(callback);
  process_.frame = process_.SlotOf(frame_);
  vm_.watcher = watcher;
  return RunCallback(vm_, process_, callback);
}

void EvaluatePrint(Runtime& vm, Process& process) {
  const WorkCounter before = vm.work();
  std::optional<std::string> failure;
  try {
    CallbackFrame frame(vm, process);
    frame.Evaluate(frame.instruction().a, /*watcher=*/0);
  } catch (const LocatedError& error) {
    failure = "print failed: " + error.diagnostic.message;
  }
  vm.work().Rewind(before);
  if (failure) vm.scheduler().WriteTrace(TraceKind::kPrint, &process, {}, 0, *failure);
}

}  // namespace manyrun::vm
