#include "server/backup.h"

#include <filesystem>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "proto/status_macros.h"
#include "server/base/digest.h"
#include "server/base/files.h"
#include "server/store/experiment_store.h"
#include "server/store/locked_data_folder.h"

namespace manyrun::server {
namespace {

namespace fs = std::filesystem;

fs::path LogOf(const fs::path& store) { return store.string() + "-wal"; }

void MakePrivateFolder(const fs::path& path) {
  fs::create_directory(path);
  fs::permissions(path, fs::perms::owner_all);
}

// Makes `copy` a single file with the current schema, and returns how many experiments it has.
absl::StatusOr<int64_t> CopyAndVerify(const fs::path& backup, const fs::path& copy) {
  MANYRUN_RETURN_IF_ERROR(CopyToPrivateFile(backup, copy));
  // If the server was killed, its latest commits are still in the write-ahead log.
  if (fs::exists(LogOf(backup)))
    MANYRUN_RETURN_IF_ERROR(CopyToPrivateFile(LogOf(backup), LogOf(copy)));
  absl::StatusOr<int64_t> experiments = [&]() -> absl::StatusOr<int64_t> {
    MANYRUN_LET(store, ExperimentStore::Open(copy));
    return store->Verify();
  }();
  if (absl::IsResourceExhausted(experiments.status())) return experiments;
  if (!experiments.ok()) {
    // The message ends with advice on repairing a server's own store, which does not apply here.
    const std::string message(experiments.status().message());
    const std::string cause = message.substr(0, message.rfind("; "));
    return absl::InvalidArgumentError(
        absl::StrReplaceAll(cause, {{copy.string(), backup.string()}}) + "; nothing was restored");
  }
  if (fs::exists(LogOf(copy))) {
    return absl::ResourceExhaustedError("the disk is full, so nothing was restored");
  }
  MANYRUN_RETURN_IF_ERROR(SyncToDisk(copy));
  return experiments;
}

// Moves the old store's files into a new folder and returns its path, or "" if there were none.
//
// The database moves before its write-ahead log. If this is interrupted, a server refuses a log
// without a database, whereas it would accept a database without its log and silently lose commits.
std::string MoveStoreAside(const LockedDataFolder& folder) {
  const fs::path store = folder.store();
  fs::remove(store.string() + "-shm");  // SQLite rebuilds this index of the log.
  fs::remove(folder.crashes());
  fs::remove(folder.heartbeat());
  if (!fs::exists(store) && !fs::exists(LogOf(store))) return "";
  const fs::path aside =
      folder.path() /
      absl::StrCat("replaced-", absl::FormatTime("%Y%m%d-%H%M%S", absl::Now(), absl::UTCTimeZone()),
                   "-", RandomHex(2));
  MakePrivateFolder(aside);
  for (const fs::path& file : {store, LogOf(store)}) {
    if (fs::exists(file)) fs::rename(file, aside / file.filename());
  }
  return aside;
}

absl::StatusOr<RestoredStore> Restore(fs::path backup, const fs::path& path) try {
  if (fs::is_directory(backup)) backup /= LockedDataFolder::kStoreName;
  MANYRUN_LET(folder, LockedDataFolder::Open(path));
  const fs::path staging = path / "restoring";
  fs::remove_all(staging);
  MakePrivateFolder(staging);
  const absl::Cleanup clean_up = [&] {
    std::error_code ignored;
    fs::remove_all(staging, ignored);
  };
  const fs::path copy = staging / LockedDataFolder::kStoreName;
  MANYRUN_LET(experiments, CopyAndVerify(backup, copy));
  RestoredStore restored{.experiments = experiments, .replaced = MoveStoreAside(folder)};
  fs::rename(copy, folder.store());
  MANYRUN_RETURN_IF_ERROR(SyncToDisk(path));
  return restored;
} catch (const fs::filesystem_error& error) {
  return absl::InvalidArgumentError(error.what());
}

}  // namespace
}  // namespace manyrun::server

absl::Status manyrun::BackUpStore(const std::string& folder,
                                  const std::function<absl::Status(const std::string&)>& sink) {
  using server::LockedDataFolder;
  if (std::error_code ignored; !std::filesystem::exists(
          std::filesystem::path(folder) / LockedDataFolder::kStoreName, ignored)) {
    return absl::InvalidArgumentError(
        absl::StrCat("there is no store in ", folder,
                     "; name its folder with --data, or a server with --server"));
  }
  MANYRUN_LET(held, LockedDataFolder::Open(folder));
  MANYRUN_LET(store, server::ExperimentStore::Open(held.store(), server::Database::kKeepSchema));
  return store->Copy(sink);
}

absl::StatusOr<manyrun::RestoredStore> manyrun::RestoreStore(const std::string& backup,
                                                             const std::string& folder) {
  return server::Restore(backup, folder);
}
