#ifndef MANYRUN_ENGINE_EXPERIMENT_RUN_OUTCOME_QUEUE_H_
#define MANYRUN_ENGINE_EXPERIMENT_RUN_OUTCOME_QUEUE_H_

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

#include "engine/experiment/run/batch.h"
#include "engine/experiment/run/outcome_block.h"

namespace manyrun {

// Outcomes on their way from the workers to a reader. Only the reader ever waits, and the copying
// is done on its thread. Thread-safe.
class OutcomeQueue {
 public:
  void Put(std::shared_ptr<const Batch> batch, int begin, int end);
  // Signals that nothing more will be put. The queue may be destroyed as soon as a waiter sees
  // that.
  void Close();

  // Whether the workers should stop producing outcomes.
  bool full() const { return bytes_.load(std::memory_order_relaxed) > kCapacityBytes; }

  // Waits until enough outcomes are queued to be worth taking, the queue is closed, or the timeout
  // passes. Returns whether it is closed.
  bool Await(std::chrono::nanoseconds timeout);
  void AwaitClosing();
  std::vector<OutcomeBlock> Take();

 private:
  static constexpr size_t kCapacityBytes = size_t{4} << 20;

  struct Rows {
    std::shared_ptr<const Batch> batch;
    int begin;
    int end;
  };

  // Waking the reader for each batch would cost more than making the batch.
  bool worth_taking() const { return bytes_ >= kCapacityBytes / 8; }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Rows> queue_;
  std::atomic<size_t> bytes_ = 0;
  bool closed_ = false;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_RUN_OUTCOME_QUEUE_H_
