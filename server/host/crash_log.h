#ifndef MANYRUN_SERVER_HOST_CRASH_LOG_H_
#define MANYRUN_SERVER_HOST_CRASH_LOG_H_

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/base/files.h"

namespace manyrun::server {

// Notes which experiment's code was running on the thread that crashed the process or made it exit,
// so that the next start can leave out that one alone. Thread-safe.
class CrashLog {
 public:
  // While it lives, a crash on this thread is the fault of the experiment `id`.
  class Scope {
   public:
    // `crash_log` may be null.
    Scope(const CrashLog* crash_log, const std::string& id);
    ~Scope();

    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
  };

  // Also installs, for good, handlers that pass each fatal signal on to whatever had it before.
  static absl::StatusOr<CrashLog> Open(const std::filesystem::path& path);

  // The ids that the file held when it was opened.
  const std::vector<std::string>& crashed_ids() const { return crashed_ids_; }
  void Clear();

 private:
  File file_;
  std::vector<std::string> crashed_ids_;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_HOST_CRASH_LOG_H_
