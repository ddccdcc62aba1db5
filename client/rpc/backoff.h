#ifndef MANYRUN_CLIENT_RPC_BACKOFF_H_
#define MANYRUN_CLIENT_RPC_BACKOFF_H_

#include <chrono>
#include <optional>
#include <stop_token>

namespace manyrun::client {

// Exponential backoff between attempts to reconnect to a lost server.
class Backoff {
 public:
  using Seconds = std::chrono::duration<double>;

  explicit Backoff(Seconds patience) : patience_(patience) {}

  // Waits for the next attempt. False if patience has run out, or `stop` is requested.
  bool Wait(const std::stop_token& stop);
  // The server has answered, so the next loss starts afresh.
  void Reset() { lost_at_.reset(); }
  bool is_waiting() const { return lost_at_.has_value(); }

 private:
  const Seconds patience_;
  std::optional<std::chrono::steady_clock::time_point> lost_at_;
};

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_RPC_BACKOFF_H_
