#ifndef MANYRUN_ENGINE_PROCESS_PROCESS_HANDLE_H_
#define MANYRUN_ENGINE_PROCESS_PROCESS_HANDLE_H_

#include <cstddef>
#include <vector>

#include "engine/process/broadcast.h"
#include "engine/process/process.h"

namespace manyrun {

// What a model holds of a process. It outlives the process's record, and has all that only a
// process with a handle can need: joiners and interrupts.
class ProcessHandle final : public Broadcast {
 public:
  ProcessHandle(ProcessScheduler& scheduler, Conditions& conditions, Process& process);

  Process* process() const { return process_; }  // Null once it has ended.
  ProcessType* type() const { return type_; }
  Value AsValue() const { return {Value::Kind::kProcess, this}; }

  // Raises in a blocked process. Otherwise the interrupt is left for its next blocking call.
  void Interrupt(double cause);

  // Makes the running process raise its oldest pending interrupt, with so much work unspent.
  void RaisePendingInterrupt(double unspent);

  // Of the interrupt that was raised last.
  double cause() const { return cause_; }

  // The process is ending.
  void Detach();

  bool marked = false;  // For the collector.

 private:
  Process* process_;
  ProcessType* type_;
  double cause_ = 0;
  std::vector<double> pending_;  // Causes, from `first_pending_` on.
  size_t first_pending_ = 0;
};

// Null for a script.
inline ProcessType* TypeOf(const Process& process) {
  return (process.flags & Process::kHasHandle) != 0 ? process.handle->type() : process.type;
}

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_PROCESS_PROCESS_HANDLE_H_
