#include "server/service/call_registry.h"

#include <chrono>
#include <utility>

#include "server/base/server_limits.h"

namespace manyrun::server {
namespace {

constexpr auto kDisconnectPollInterval = std::chrono::milliseconds(50);
// How long a call whose token is revoked has in which to end with a status that says so.
constexpr auto kRevocationGracePeriod = std::chrono::milliseconds(500);

absl::Status Stopping() { return absl::UnavailableError("the server is stopping"); }

}  // namespace

CallRegistry::CallRegistry(const ServerLimits& limits)
    : limits_(limits), thread_([this](const std::stop_token& stop) { PollForDisconnects(stop); }) {}

absl::StatusOr<CallRegistry::Registration> CallRegistry::Register(CallKind kind, CallContext& call,
                                                                  Peer peer) {
  std::unique_lock lock(mutex_);
  if (closed_) return Stopping();
  if ((kind == kStream ? streams_ : std::ssize(calls_) - streams_) >= limits_.max_streams) {
    return LimitExceeded("too many calls are in progress", limits_, &ServerLimits::max_streams);
  }
  if (calls_.empty()) changed_.notify_all();
  const auto place = calls_.insert(calls_.end(), {call, std::move(peer)});
  streams_ += kind == kStream;
  lock.unlock();
  return Registration(&call, [this, place, kind](CallContext*) {
    const std::lock_guard ending_lock(mutex_);
    calls_.erase(place);
    streams_ -= kind == kStream;
  });
}

void CallRegistry::Revoke(const std::string& token_digest, const CallContext& spared) {
  const std::lock_guard lock(mutex_);
  for (ActiveCall& active : calls_) {
    if (active.call.caller().token_digest != token_digest || &active.call == &spared) continue;
    active.call.Abandon(absl::UnauthenticatedError("the token has been revoked"));
    active.disconnect_time = std::chrono::steady_clock::now() + kRevocationGracePeriod;
  }
}

void CallRegistry::Close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  for (const ActiveCall& active : calls_) active.call.Abandon(Stopping());
}

int64_t CallRegistry::streams() const {
  const std::lock_guard lock(mutex_);
  return streams_;
}

void CallRegistry::PollForDisconnects(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return !calls_.empty(); }) && !stop.stop_requested()) {
    changed_.wait_for(lock, stop, kDisconnectPollInterval, [] { return false; });
    for (auto& [call, peer, disconnect_time] : calls_) {
      if (!call.abandoned() && peer.has_disconnected()) call.Abandon();
      if (disconnect_time && *disconnect_time <= std::chrono::steady_clock::now()) {
        disconnect_time.reset();
        peer.disconnect();
      }
    }
  }
}

}  // namespace manyrun::server
