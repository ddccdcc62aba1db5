#include "server/storage.h"

#include <utility>

#include "proto/status_macros.h"

namespace manyrun::server {

absl::StatusOr<std::unique_ptr<Storage>> OpenStorage(const std::string& path) {
  if (path.empty()) return nullptr;
  MANYRUN_LET(folder, DataFolder::Open(path));
  MANYRUN_LET(store, Store::Open(folder.store()));
  MANYRUN_LET(witness, CrashWitness::Open(folder.crashes()));
  MANYRUN_LET(vitals, VitalsRecorder::Open(folder.vitals()));
  return std::make_unique<Storage>(
      Storage{std::move(folder), std::move(store), std::move(witness), std::move(vitals)});
}

}  // namespace manyrun::server
