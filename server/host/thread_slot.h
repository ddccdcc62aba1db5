#ifndef MANYRUN_SERVER_HOST_THREAD_SLOT_H_
#define MANYRUN_SERVER_HOST_THREAD_SLOT_H_

#include <future>
#include <optional>
#include <utility>

#include "engine/experiment/executor.h"
#include "engine/parallel/time_slice.h"

namespace manyrun::server {

// Lets a call's own thread run a model in place of one of the executor's, which waits meanwhile.
// So traces and loans count towards the server's threads, and take turns with its experiments.
class ThreadSlot {
 public:
  // Waits for a turn.
  explicit ThreadSlot(Executor& executor) : executor_(executor) { Take(); }
  ~ThreadSlot() { over_.set_value(); }

  // Calls `wait`, which may block for long, out of turn.
  template <typename Wait>
  void ReleaseWhile(const Wait& wait) {
    std::exchange(over_, {}).set_value();
    wait();
    Take();
  }

  void YieldIfDue() {
    if (slice_->IsOver()) ReleaseWhile([] {});
  }

 private:
  void Take();

  Executor& executor_;
  std::promise<void> over_;
  std::optional<TimeSlice> slice_;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_HOST_THREAD_SLOT_H_
