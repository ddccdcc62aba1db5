// Lets a call run a model on its own thread without exceeding the server's number of threads.
//
// Trace, Log and Work each run on a thread of their own, which may block on the network. While it
// computes, it keeps one of the executor's threads parked. So these calls count towards the thread
// limit, and share time slices with the experiments.

#ifndef MANYRUN_SERVER_HOST_THREAD_SLOT_H_
#define MANYRUN_SERVER_HOST_THREAD_SLOT_H_

#include <future>
#include <optional>
#include <utility>

#include "engine/experiment/executor.h"
#include "engine/parallel/time_slice.h"

namespace manyrun::server {

// Holds one of the executor's threads while it exists. Use it from one thread only.
class ThreadSlot {
 public:
  // Waits until one of the executor's threads is free.
  explicit ThreadSlot(Executor& executor) : executor_(executor) { Take(); }
  ~ThreadSlot() { released_.set_value(); }

  // Releases the slot, calls `wait`, which may block for a long time, and then waits for a slot
  // again.
  template <typename Wait>
  void ReleaseWhile(const Wait& wait) {
    std::exchange(released_, {}).set_value();
    wait();
    Take();
  }

  // Lets other work run if the time slice has expired.
  void YieldIfDue() {
    if (slice_->IsOver()) ReleaseWhile([] {});
  }

 private:
  void Take();

  Executor& executor_;
  std::promise<void> released_;
  std::optional<TimeSlice> slice_;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_HOST_THREAD_SLOT_H_
