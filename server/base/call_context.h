// Cancellation of a call, or of other work that another thread may need to stop.

#ifndef MANYRUN_SERVER_BASE_CALL_CONTEXT_H_
#define MANYRUN_SERVER_BASE_CALL_CONTEXT_H_

#include <atomic>
#include <mutex>

#include "absl/status/status.h"

namespace manyrun::server {

// The working thread polls abandoned(), and any other thread may call Abandon: because the caller
// has disconnected, the server is stopping, or memory has run out. Thread-safe.
class CallContext {
 public:
  // Only the first reason is kept. CANCELLED means that the caller has disconnected.
  void Abandon(const absl::Status& reason = absl::CancelledError("the caller has left")) {
    const std::lock_guard lock(mutex_);
    reason_.Update(reason);
    abandoned_ = true;
  }

  const std::atomic<bool>& abandoned() const { return abandoned_; }

  // Why the call was abandoned. OK if it has not been.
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
