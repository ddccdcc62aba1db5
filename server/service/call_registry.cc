#include "server/service/call_registry.h"

#include <chrono>
#include <utility>

#include "server/base/server_limits.h"

namespace manyrun::server {
namespace {

constexpr auto kDisconnectPollInterval = std::chrono::milliseconds(50);

absl::Status Stopping() { return absl::UnavailableError("the server is stopping"); }

}  // namespace

CallRegistry::CallRegistry(const ServerLimits& limits)
    : limits_(limits), thread_([this](const std::stop_token& stop) { PollForDisconnects(stop); }) {}

absl::StatusOr<CallRegistry::Registration> CallRegistry::Register(
    CallKind kind, CallContext& call, std::function<bool()> has_disconnected) {
  std::unique_lock lock(mutex_);
  if (closed_) return Stopping();
  if ((kind == kStream ? streams_ : std::ssize(calls_) - streams_) >= limits_.max_streams) {
    return LimitExceeded("too many calls are in progress", limits_, &ServerLimits::max_streams);
  }
  if (calls_.empty()) changed_.notify_all();
  const auto place = calls_.insert(calls_.end(), {call, std::move(has_disconnected)});
  streams_ += kind == kStream;
  lock.unlock();
  return Registration(&call, [this, place, kind](CallContext*) {
    const std::lock_guard ending_lock(mutex_);
    calls_.erase(place);
    streams_ -= kind == kStream;
  });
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
    for (const auto& [call, has_disconnected] : calls_) {
      if (!call.abandoned() && has_disconnected()) call.Abandon();
    }
  }
}

}  // namespace manyrun::server
