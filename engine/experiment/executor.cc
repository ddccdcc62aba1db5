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
        // By default oneTBB allows one worker fewer than there are cores. The lowest limit in the
        // process wins, so even a small pool must ask for a high one. The arena sets the real
        // limit.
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
  struct Rendezvous {
    std::mutex mutex;
    std::condition_variable complete;
    int missing;
  };
  const auto rendezvous = std::make_shared<Rendezvous>();
  rendezvous->missing = executor.threads() + 1;
  // Each task blocks its thread until every task has one. The deadline covers a pool that gets
  // fewer threads than it asked for.
  const auto arrive = [rendezvous,
                       end = std::chrono::steady_clock::now() + std::chrono::seconds(1)] {
    std::unique_lock lock(rendezvous->mutex);
    if (--rendezvous->missing == 0) rendezvous->complete.notify_all();
    rendezvous->complete.wait_until(lock, end, [&] { return rendezvous->missing == 0; });
  };
  for (int i = 0; i < executor.threads(); ++i) executor.Submit(arrive);
  arrive();
}

}  // namespace manyrun
