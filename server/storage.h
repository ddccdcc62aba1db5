#ifndef MANYRUN_SERVER_STORAGE_H_
#define MANYRUN_SERVER_STORAGE_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/crash_witness.h"
#include "server/data_folder.h"
#include "server/store.h"
#include "server/vitals.h"

namespace manyrun::server {

// Everything that a data folder adds to a server.
struct Storage {
  DataFolder folder;
  std::unique_ptr<Store> store;
  CrashWitness witness;
  std::unique_ptr<VitalsRecorder> vitals;
};

// Null if `path` is empty.
absl::StatusOr<std::unique_ptr<Storage>> OpenStorage(const std::string& path);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_STORAGE_H_
