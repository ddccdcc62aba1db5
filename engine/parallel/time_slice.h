#ifndef MANYRUN_ENGINE_PARALLEL_TIME_SLICE_H_
#define MANYRUN_ENGINE_PARALLEL_TIME_SLICE_H_

#include <chrono>
#include <functional>
#include <vector>

#include "engine/parallel/executor_interface.h"

namespace manyrun {

// A task's turn on a thread, from when this is made.
class TimeSlice {
 public:
  explicit TimeSlice(const Executor& executor) : executor_(executor) {}

  // Never, while no other task waits.
  bool IsOver() const { return executor_.contended() && IsUsedUp(); }
  bool IsUsedUp() const { return Clock::now() >= end_; }

 private:
  using Clock = std::chrono::steady_clock;

  const Executor& executor_;
  Clock::time_point end_ = Clock::now() + std::chrono::milliseconds(2);
};

// Does a brief piece of some work, and returns whether there is more. Must not throw.
using WorkStep = std::function<bool()>;

// Has `workers` share some work, and returns once it is done. The first has one time slice on the
// calling thread, so that brief work needs no other worker, and never waits for the executor.
// After that they all take turns with its other tasks, until each has returned false.
void WorkInTurns(Executor& executor, std::vector<WorkStep> workers);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_PARALLEL_TIME_SLICE_H_
