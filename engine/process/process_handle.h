#ifndef MANYRUN_ENGINE_PROCESS_PROCESS_HANDLE_H_
#define MANYRUN_ENGINE_PROCESS_PROCESS_HANDLE_H_

#include <cstddef>
#include <vector>

#include "engine/process/broadcast.h"
#include "engine/process/process.h"

namespace manyrun {

// A model's reference to a process. It outlives the process's record. It holds the state for joins
// and interrupts, so that a process with no handle does not pay for them.
class ProcessHandle final : public Broadcast {
 public:
  ProcessHandle(ProcessScheduler& scheduler, Conditions& conditions, Process& process);

  Process* process() const { return process_; }  // Null once it has ended.
  ProcessType* type() const { return type_; }
  double number() const { return number_; }  // 0 unless its type is numbered.
  Value AsValue() const { return {Value::Kind::kProcess, this}; }

  // Raises Interrupt in the process if it is blocked. Otherwise its next blocking call will raise.
  void Interrupt(double cause);

  // Makes the running process raise its oldest pending interrupt. `unspent` is the length of the
  // work that it was about to do.
  void RaisePendingInterrupt(double unspent);

  // The cause of the interrupt that was raised last.
  double cause() const { return cause_; }

  // To be called as the process ends. Wakes those that have joined it.
  void Detach();

  bool marked = false;           // The garbage collector's mark bit.
  Value result = Value::None();  // What its function returned, if the model reads results.

 private:
  Process* process_;
  ProcessType* type_;
  double cause_ = 0;
  double number_ = 0;
  // The causes of interrupts not yet raised, from `first_pending_` on.
  std::vector<double> pending_;
  size_t first_pending_ = 0;
};

// Null for a script.
inline ProcessType* TypeOf(const Process& process) {
  return (process.flags & Process::kHasHandle) != 0 ? process.handle->type() : process.type;
}

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_PROCESS_PROCESS_HANDLE_H_
