// Tracks the calls in progress, limits their number, and abandons each when its caller disconnects.
//
// gRPC's synchronous API reports a disconnection only when asked, and the call's own thread may be
// busy running a model. So a background thread polls on behalf of all calls.

#ifndef MANYRUN_SERVER_SERVICE_CALL_REGISTRY_H_
#define MANYRUN_SERVER_SERVICE_CALL_REGISTRY_H_

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>

#include "absl/status/statusor.h"
#include "server/base/call_context.h"
#include "server/base/server_options.h"

namespace manyrun::server {

// Thread-safe.
class CallRegistry {
 public:
  // The two kinds have separate limits, so that many watchers cannot prevent anyone from
  // cancelling.
  enum CallKind { kStream, kShort };
  // The call is unregistered when this is destroyed.
  using Registration = std::shared_ptr<void>;

  // A call's link to its client. Another thread calls these.
  struct Peer {
    std::function<bool()> has_disconnected;
    std::function<void()> disconnect;  // Ends any read or write that is waiting for the client.
  };

  explicit CallRegistry(const ServerLimits& limits);

  absl::StatusOr<Registration> Register(CallKind kind, CallContext& call, Peer peer);
  // Abandons every call that has this token, but for `spared`. A call that does not then return
  // soon, because it is waiting for its client, is disconnected.
  void Revoke(const std::string& token_digest, const CallContext& spared);
  // Abandons every call, and refuses any more.
  void Close();

  int64_t streams() const;

 private:
  struct ActiveCall {
    CallContext& call;
    Peer peer;
    std::optional<std::chrono::steady_clock::time_point> disconnect_time;
  };

  void PollForDisconnects(const std::stop_token& stop);

  const ServerLimits limits_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::list<ActiveCall> calls_;
  int64_t streams_ = 0;
  bool closed_ = false;
  std::jthread thread_;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_SERVICE_CALL_REGISTRY_H_
