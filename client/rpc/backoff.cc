#include "client/rpc/backoff.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <random>

namespace manyrun::client {
namespace {

constexpr Backoff::Seconds kShortestPause(0.05);
constexpr Backoff::Seconds kLongestPause(5);

}  // namespace

bool Backoff::Wait(const std::stop_token& stop) {
  const auto now = std::chrono::steady_clock::now();
  if (!lost_at_) lost_at_ = now;
  const Seconds outage = now - *lost_at_;
  if (outage >= patience_) return false;
  // Pauses grow with the outage, and have jitter so that a server's clients do not all return at
  // once.
  std::random_device random;
  const Seconds pause = std::clamp(outage, kShortestPause, kLongestPause) *
                        std::uniform_real_distribution(0.5, 1.0)(random);
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, std::min(pause, patience_ - outage),
                                         [] { return false; });
  return !stop.stop_requested();
}

}  // namespace manyrun::client
