#include "engine/experiment/run/outcome_queue.h"

#include <utility>

namespace manyrun {

void OutcomeQueue::Put(std::shared_ptr<const Batch> batch, int begin, int end) {
  const std::lock_guard lock(mutex_);
  const bool was_worth_taking = worth_taking();
  bytes_ += (end - begin) * batch->bytes_per_row();
  if (!was_worth_taking && worth_taking()) changed_.notify_all();
  if (!queue_.empty() && queue_.back().batch == batch) {
    queue_.back().end = end;
  } else {
    queue_.push_back({std::move(batch), begin, end});
  }
}

void OutcomeQueue::Close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  changed_.notify_all();
}

bool OutcomeQueue::Await(std::chrono::nanoseconds timeout) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, timeout, [this] { return closed_ || worth_taking(); });
  return closed_;
}

void OutcomeQueue::AwaitClosing() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return closed_; });
}

std::vector<OutcomeBlock> OutcomeQueue::Take() {
  std::vector<Rows> taken;
  {
    const std::lock_guard lock(mutex_);
    taken.swap(queue_);
    bytes_ = 0;
  }
  std::vector<OutcomeBlock> blocks;
  blocks.reserve(taken.size());
  for (const auto& [batch, begin, end] : taken) blocks.push_back(batch->Outcomes(begin, end));
  return blocks;
}

}  // namespace manyrun
