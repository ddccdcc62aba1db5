// Tells the next start how this server was doing if it is killed. SIGKILL cannot be caught, so the
// server keeps a short record of its state in a file, and empties the file at a clean shutdown.
// server/jobs/crash_loop.h uses the record.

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

// A server's state at one moment.
struct Heartbeat {
  bool operator==(const Heartbeat&) const = default;

  bool held_much_memory = false;
  std::chrono::seconds lifetime{1};  // Rounded up to a power of two.
  std::string isolated_id;           // The experiment that was running alone, if any.
};

// Thread-safe.
class HeartbeatFile {
 public:
  static absl::StatusOr<std::unique_ptr<HeartbeatFile>> Open(const std::filesystem::path& path);

  // The last record of the previous server, if it did not shut down cleanly.
  const std::optional<Heartbeat>& last_crash() const { return last_crash_; }

  // Starts recording. Until then, the file keeps the previous server's record.
  void Start();
  // Records which experiment is running alone, or with "" that none is.
  void SetIsolated(const std::string& id);
  // Stops recording and empties the file, which marks a clean shutdown.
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
