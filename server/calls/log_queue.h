// Shares out the replications of a log among threads, and gives back their replies in order. It
// holds a bounded amount: threads that get too far ahead of the reader must wait.

#ifndef MANYRUN_SERVER_CALLS_LOG_QUEUE_H_
#define MANYRUN_SERVER_CALLS_LOG_QUEUE_H_

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <vector>

#include "manyrun/v1/service.pb.h"

namespace manyrun::server {

// Consecutive replications of one scenario.
struct ReplicationRange {
  int scenario;
  int64_t begin;
  int64_t end;
};

// Thread-safe. Every wait has a timeout, so that its caller can look for cancellation.
class LogQueue {
 public:
  // The replications that one thread has claimed, and its replies that have not been read.
  class Task {
   public:
    explicit Task(ReplicationRange range) : range(range) {}

    const ReplicationRange range;

   private:
    friend class LogQueue;
    std::deque<std::pair<v1::LogResponse, size_t>> replies_;  // Each with its size.
    size_t bytes_ = 0;
    bool is_finished_ = false;
  };

  // No range may be empty.
  LogQueue(const std::vector<ReplicationRange>& ranges, int threads)
      : unclaimed_(ranges.begin(), ranges.end()), most_tasks_(2 * static_cast<size_t>(threads)) {}

  // Claims up to `count` of the next replications. Returns null if none is left, or if too many
  // tasks are unread. The task lasts until it is finished.
  Task* Claim(int64_t count);
  bool has_unclaimed() const;
  void Push(Task& task, v1::LogResponse reply, size_t bytes);
  void Finish(Task& task);

  // Whether the task may make more replies, or with null, whether another may be claimed.
  bool HasRoom(const Task* task, std::chrono::milliseconds timeout = {});
  bool IsBeingRead(const Task& task) const;

  // The next reply, which is a LogEnd after all the others. Nothing after a timeout.
  std::optional<v1::LogResponse> Read(std::chrono::milliseconds timeout);

 private:
  mutable std::mutex mutex_;
  std::condition_variable written_;
  std::condition_variable read_;
  std::deque<ReplicationRange> unclaimed_;
  std::deque<Task> tasks_;
  const size_t most_tasks_;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_CALLS_LOG_QUEUE_H_
