#ifndef MANYRUN_SERVER_BASE_CALL_CONTEXT_H_
#define MANYRUN_SERVER_BASE_CALL_CONTEXT_H_

#include <atomic>
#include <mutex>

#include "absl/status/status.h"

namespace manyrun::server {

// Work on someone's behalf, which other threads may call off. Thread-safe.
class CallContext {
 public:
  // The first reason stands. CANCELLED means that the caller has left.
  void Abandon(const absl::Status& reason = absl::CancelledError("the caller has left")) {
    const std::lock_guard lock(mutex_);
    reason_.Update(reason);
    abandoned_ = true;
  }

  const std::atomic<bool>& abandoned() const { return abandoned_; }

  // OK unless it is abandoned.
  absl::Status reason() const {
    const std::lock_guard lock(mutex_);
    return reason_;
  }

 private:
  mutable std::mutex mutex_;
  absl::Status reason_;
  std::atomic<bool> abandoned_ = false;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_BASE_CALL_CONTEXT_H_
