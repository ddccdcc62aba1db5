// Cooperative time slicing, which lets a small experiment finish while large ones fill the threads.

#ifndef MANYRUN_ENGINE_PARALLEL_TIME_SLICE_H_
#define MANYRUN_ENGINE_PARALLEL_TIME_SLICE_H_

#include <chrono>
#include <functional>
#include <vector>

#include "engine/parallel/executor_interface.h"

namespace manyrun {

// A task's turn on a thread. It starts when this object is constructed.
class TimeSlice {
 public:
  explicit TimeSlice(const Executor& executor) : executor_(executor) {}

  // Whether the slice has expired and another task is waiting for a thread.
  bool IsOver() const { return executor_.contended() && IsExpired(); }
  bool IsExpired() const { return Clock::now() >= end_; }

 private:
  using Clock = std::chrono::steady_clock;

  const Executor& executor_;
  Clock::time_point end_ = Clock::now() + std::chrono::milliseconds(2);
};

// Does a short piece of some work, and returns whether there is more. Must not throw.
using WorkStep = std::function<bool()>;

// Runs `workers`, which share some work, and returns once it is done. The first worker gets one
// time slice on the calling thread, so a short job never waits for the executor. After that they
// all share the executor with its other tasks, until each has returned false.
void RunTimeSliced(Executor& executor, std::vector<WorkStep> workers);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_PARALLEL_TIME_SLICE_H_
