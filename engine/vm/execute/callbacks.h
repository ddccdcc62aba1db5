// Evaluates callbacks: the lambdas of blocking calls, and the arguments of `print`.
//
// A callback is an ordinary function, which the interpreter or machine code runs on the registers
// of the process that gave it. It changes nothing and cannot block. So it can run in the middle of
// another instruction, or of another process's turn.

#ifndef MANYRUN_ENGINE_VM_EXECUTE_CALLBACKS_H_
#define MANYRUN_ENGINE_VM_EXECUTE_CALLBACKS_H_

#include <cstdint>

#include "engine/bytecode/program.h"
#include "engine/process/process.h"
#include "engine/process/value.h"
#include "engine/vm/runtime/runtime.h"

namespace manyrun::vm {

// Runs `process`, which is at the entry of `callback`, to the callback's end. Throws LocatedError
// or Cancelled.
Value RunCallback(Runtime& vm, Process& process, const Function& callback);

// The frame in which the callbacks of a process's current instruction run.
class CallbackFrame {
 public:
  CallbackFrame(Runtime& vm, Process& process);
  CallbackFrame(const CallbackFrame&) = delete;
  CallbackFrame& operator=(const CallbackFrame&) = delete;
  ~CallbackFrame() { vm_.evaluating = outer_; }

  const Instruction& instruction() const { return *instruction_; }
  void SetFirstArgument(Value value) { *frame_ = value; }

  // Unless `watcher` is 0, it is put on everything that the callback reads. Throws LocatedError or
  // Cancelled.
  Value Evaluate(int32_t function, uint8_t watcher);

 private:
  Runtime& vm_;
  Process& process_;
  const Instruction* const instruction_;
  Value* const frame_;
  Process* const outer_;
};

// Writes the process's current `print` to the trace. A replication must go the same way with a
// trace as without, so an error in the arguments is printed in their place, and their work is not
// counted.
void EvaluatePrint(Runtime& vm, Process& process);

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_EXECUTE_CALLBACKS_H_
