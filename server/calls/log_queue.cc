#include "server/calls/log_queue.h"

#include <algorithm>
#include <utility>

namespace manyrun::server {
namespace {

constexpr size_t kBytesPerTask = size_t{4} << 20;

}  // namespace

LogQueue::Task* LogQueue::Claim(int64_t count) {
  const std::scoped_lock lock(mutex_);
  if (unclaimed_.empty() || tasks_.size() >= most_tasks_) return nullptr;
  ReplicationRange& next = unclaimed_.front();
  const int64_t end = std::min(next.end, next.begin + count);
  tasks_.emplace_back(ReplicationRange{next.scenario, std::exchange(next.begin, end), end});
  if (next.begin == next.end) unclaimed_.pop_front();
  return &tasks_.back();
}

bool LogQueue::has_unclaimed() const {
  const std::scoped_lock lock(mutex_);
  return !unclaimed_.empty();
}

void LogQueue::Push(Task& task, v1::LogResponse reply, size_t bytes) {
  const std::scoped_lock lock(mutex_);
  task.replies_.emplace_back(std::move(reply), bytes);
  task.bytes_ += bytes;
  if (&task == &tasks_.front()) written_.notify_one();
}

void LogQueue::Finish(Task& task) {
  const std::scoped_lock lock(mutex_);
  task.is_finished_ = true;
  written_.notify_one();
}

bool LogQueue::HasRoom(const Task* task, std::chrono::milliseconds timeout) {
  const auto has_room = [&] {
    return task != nullptr ? task->bytes_ < kBytesPerTask : tasks_.size() < most_tasks_;
  };
  std::unique_lock lock(mutex_);
  return has_room() || (timeout.count() > 0 && read_.wait_for(lock, timeout, has_room));
}

bool LogQueue::IsBeingRead(const Task& task) const {
  const std::scoped_lock lock(mutex_);
  return &task == &tasks_.front();
}

std::optional<v1::LogResponse> LogQueue::Read(std::chrono::milliseconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  std::unique_lock lock(mutex_);
  while (tasks_.empty() || tasks_.front().replies_.empty()) {
    if (tasks_.empty() && unclaimed_.empty()) {
      v1::LogResponse last;
      last.mutable_end();
      return last;
    }
    if (!tasks_.empty() && tasks_.front().is_finished_) {
      tasks_.pop_front();
      read_.notify_all();
    } else if (written_.wait_until(lock, deadline) == std::cv_status::timeout) {
      return std::nullopt;
    }
  }
  Task& task = tasks_.front();
  auto [reply, bytes] = std::move(task.replies_.front());
  task.replies_.pop_front();
  if (std::exchange(task.bytes_, task.bytes_ - bytes) >= kBytesPerTask) read_.notify_all();
  return std::move(reply);
}

}  // namespace manyrun::server
