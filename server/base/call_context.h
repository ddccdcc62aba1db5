// The caller and the cancellation of a call, or of other work that another thread may need to stop.

#ifndef MANYRUN_SERVER_BASE_CALL_CONTEXT_H_
#define MANYRUN_SERVER_BASE_CALL_CONTEXT_H_

#include <atomic>
#include <mutex>
#include <utility>

#include "absl/status/status.h"
#include "server/base/caller.h"

namespace manyrun::server {

// The working thread polls abandoned(), and any other thread may call Abandon: because the caller
// has disconnected, its token is revoked, the server is stopping, or memory has run out.
// Thread-safe.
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

  const Caller& caller() const { return caller_; }
  // Call it before another thread can see the context.
  void set_caller(Caller caller) { caller_ = std::move(caller); }

 private:
  Caller caller_;
  mutable std::mutex mutex_;
  absl::Status reason_;
  std::atomic<bool> abandoned_ = false;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_BASE_CALL_CONTEXT_H_
