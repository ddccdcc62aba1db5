#ifndef MANYRUN_SERVER_HOST_HEARTBEAT_H_
#define MANYRUN_SERVER_HOST_HEARTBEAT_H_

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>

#include "absl/status/statusor.h"
#include "server/base/files.h"

namespace manyrun::server {

// How a server stood just before it ended abruptly.
struct Heartbeat {
  bool operator==(const Heartbeat&) const = default;

  bool held_much_memory = false;
  std::chrono::seconds lifetime{1};  // Rounded up to a power of two.
  std::string isolated_id;           // Of the experiment that was running alone, if any.
};

// Keeps the server's vitals in a file, and empties it at an orderly stop. SIGKILL cannot be caught,
// so this is all that the next start can know of it. Thread-safe.
class HeartbeatFile {
 public:
  static absl::StatusOr<std::unique_ptr<HeartbeatFile>> Open(const std::filesystem::path& path);

  // Nothing unless the last server ended abruptly.
  const std::optional<Heartbeat>& last_crash() const { return last_crash_; }

  // The file keeps the last death until this is called.
  void Start();
  void SetIsolated(const std::string& id);
  // From now on, an end is an orderly one.
  void Stop();

 private:
  HeartbeatFile() = default;

  void Sample(int64_t memory_at_start, const std::stop_token& stop);
  void Write();

  std::optional<Heartbeat> last_crash_;
  std::mutex mutex_;
  std::condition_variable_any stopped_;
  File file_;
  Heartbeat heartbeat_;
  bool is_recording_ = false;
  std::jthread sampler_;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_HOST_HEARTBEAT_H_
