// Records which experiment crashed the process, so that the next start resumes all the others.
//
// Only a C++ model can cause such a crash, by a fatal signal or by calling exit(). A kill from
// outside cannot be recorded: see heartbeat.h.

#ifndef MANYRUN_SERVER_HOST_CRASH_LOG_H_
#define MANYRUN_SERVER_HOST_CRASH_LOG_H_

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/base/files.h"

namespace manyrun::server {

// A file to which a crashing thread appends the id of the experiment that it was running.
// Thread-safe, except for Clear.
class CrashLog {
 public:
  // While this exists, a crash on the current thread is attributed to the experiment `id`.
  class Scope {
   public:
    // Does nothing if `crash_log` is null.
    Scope(const CrashLog* crash_log, const std::string& id);
    ~Scope();

    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
  };

  // Also installs handlers for fatal signals, for the life of the process. They pass each signal on
  // to the previous handler.
  static absl::StatusOr<CrashLog> Open(const std::filesystem::path& path);

  // The ids that the file held when it was opened.
  const std::vector<std::string>& crashed_ids() const { return crashed_ids_; }
  // Empties the file and crashed_ids().
  void Clear();

 private:
  File file_;
  std::vector<std::string> crashed_ids_;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_HOST_CRASH_LOG_H_
