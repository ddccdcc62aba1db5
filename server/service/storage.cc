#include "server/service/storage.h"

#include <utility>

#include "proto/status_macros.h"

namespace manyrun::server {

absl::StatusOr<std::unique_ptr<Storage>> OpenStorage(const std::string& path) {
  if (path.empty()) return nullptr;
  MANYRUN_LET(folder, LockedDataFolder::Open(path));
  MANYRUN_LET(store, ExperimentStore::Open(folder.store()));
  MANYRUN_LET(crash_log, CrashLog::Open(folder.crashes()));
  MANYRUN_LET(heartbeat, HeartbeatFile::Open(folder.heartbeat()));
  return std::make_unique<Storage>(
      Storage{std::move(folder), std::move(store), std::move(crash_log), std::move(heartbeat)});
}

}  // namespace manyrun::server
