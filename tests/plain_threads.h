#ifndef MANYRUN_TESTS_PLAIN_THREADS_H_
#define MANYRUN_TESTS_PLAIN_THREADS_H_

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "engine/experiment/executor.h"

namespace manyrun {

// An executor that ThreadSanitizer can follow, as it cannot oneTBB.
class PlainThreads final : public Executor {
 public:
  explicit PlainThreads(int threads) : count_(threads) {
    for (int i = 0; i < threads; ++i) threads_.emplace_back([this] { Serve(); });
  }
  ~PlainThreads() override {
    for (int i = 0; i < count_; ++i) Submit(nullptr);
  }

  int threads() const override { return count_; }
  void Submit(std::function<void()> task) override {
    const std::lock_guard lock(mutex_);
    tasks_.push_back(std::move(task));
    waiting_.store(tasks_.size(), std::memory_order_relaxed);
    submitted_.notify_one();
  }
  // Taking the lock here would order the workers' steps, and so hide races between them.
  bool contended() const override { return waiting_.load(std::memory_order_relaxed) > 0; }

 private:
  void Serve() {
    while (true) {
      std::unique_lock lock(mutex_);
      submitted_.wait(lock, [this] { return !tasks_.empty(); });
      const std::function<void()> task = std::move(tasks_.front());
      tasks_.pop_front();
      waiting_.store(tasks_.size(), std::memory_order_relaxed);
      lock.unlock();
      if (!task) return;
      task();
    }
  }

  int count_;
  std::atomic<size_t> waiting_ = 0;
  std::mutex mutex_;
  std::condition_variable submitted_;
  std::deque<std::function<void()>> tasks_;
  std::vector<std::jthread> threads_;
};

}  // namespace manyrun

#endif  // MANYRUN_TESTS_PLAIN_THREADS_H_
