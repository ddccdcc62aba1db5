#include "engine/experiment/executor.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <utility>

namespace manyrun {
namespace {

class ThreadPool final : public Executor {
 public:
  explicit ThreadPool(int threads)
      : threads_(threads),
        // oneTBB's default is one worker fewer than there are cores. The least limit in the process
        // wins, so a small pool must not ask for a small one. The arena is the real limit.
        allowance_(tbb::global_control::max_allowed_parallelism, std::max(threads + 1, 256)),
        arena_(threads, /*reserved_for_masters=*/0) {}

  ~ThreadPool() override {
    std::unique_lock lock(mutex_);
    idle_.wait(lock, [this] { return unfinished_ == 0; });
  }

  int threads() const override { return threads_; }

  void Submit(std::function<void()> task) override {
    ++unfinished_;
    ++waiting_;
    arena_.enqueue([this, task = std::move(task)] {
      --waiting_;
      task();
      const std::lock_guard lock(mutex_);
      if (--unfinished_ == 0) idle_.notify_all();
    });
  }

  bool contended() const override { return waiting_.load(std::memory_order_relaxed) > 0; }

 private:
  int threads_;
  tbb::global_control allowance_;
  tbb::task_arena arena_;
  std::atomic<int> waiting_ = 0;
  std::atomic<int> unfinished_ = 0;
  std::mutex mutex_;
  std::condition_variable idle_;
};

}  // namespace

int Cores() { return tbb::info::default_concurrency(); }

std::unique_ptr<Executor> NewThreadPool(int threads) {
  if (threads <= 0) threads = Cores();
  return std::make_unique<ThreadPool>(std::min(threads, kMaxThreads));
}

void StartThreads(Executor& executor) {
  struct Meeting {
    std::mutex mutex;
    std::condition_variable complete;
    int absent;
  };
  const auto meeting = std::make_shared<Meeting>();
  meeting->absent = executor.threads() + 1;
  // Each task keeps its thread until all have one. The deadline is for a pool that is given fewer.
  const auto attend = [meeting, end = std::chrono::steady_clock::now() + std::chrono::seconds(1)] {
    std::unique_lock lock(meeting->mutex);
    if (--meeting->absent == 0) meeting->complete.notify_all();
    meeting->complete.wait_until(lock, end, [&] { return meeting->absent == 0; });
  };
  for (int i = 0; i < executor.threads(); ++i) executor.Submit(attend);
  attend();
}

}  // namespace manyrun
