// Opens everything that a server keeps in its data folder.

#ifndef MANYRUN_SERVER_SERVICE_STORAGE_H_
#define MANYRUN_SERVER_SERVICE_STORAGE_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/host/crash_log.h"
#include "server/host/heartbeat.h"
#include "server/store/experiment_store.h"
#include "server/store/locked_data_folder.h"

namespace manyrun::server {

// The folder comes first, so that its lock is released last.
struct Storage {
  LockedDataFolder folder;
  std::unique_ptr<ExperimentStore> store;
  CrashLog crash_log;
  std::unique_ptr<HeartbeatFile> heartbeat;
};

// Returns null if `path` is empty.
absl::StatusOr<std::unique_ptr<Storage>> OpenStorage(const std::string& path);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_SERVICE_STORAGE_H_
