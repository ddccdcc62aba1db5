#include "engine/parallel/time_slice.h"

#include <latch>
#include <memory>

namespace manyrun {
namespace {

void SubmitTimeSliced(Executor& executor, WorkStep& worker,
                      const std::shared_ptr<std::latch>& ended) {
  executor.Submit([&executor, &worker, ended] {
    const TimeSlice slice(executor);
    while (worker()) {
      if (slice.IsOver()) return SubmitTimeSliced(executor, worker, ended);
    }
    ended->count_down();
  });
}

}  // namespace

void RunTimeSliced(Executor& executor, std::vector<WorkStep> workers) {
  for (const TimeSlice slice(executor); !slice.IsExpired();) {
    if (!workers.front()()) return;
  }
  const auto ended = std::make_shared<std::latch>(workers.size());
  for (WorkStep& worker : workers) SubmitTimeSliced(executor, worker, ended);
  ended->wait();
}

}  // namespace manyrun
