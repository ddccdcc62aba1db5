// An SQLite database that survives a full disk, other programs' locks and the removal of its files,
// and reports them in words that a user can act on. It knows nothing of experiments.

#ifndef MANYRUN_SERVER_STORE_DATABASE_H_
#define MANYRUN_SERVER_STORE_DATABASE_H_

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "server/store/disk_reserve.h"

namespace SQLite {
class Database;
}  // namespace SQLite

namespace manyrun::server {

// There is one connection, and a mutex serialises its use. Thread-safe.
class Database {
 public:
  using Work = std::function<absl::Status(SQLite::Database&)>;
  using ByteSink = std::function<absl::Status(const std::string&)>;

  // A database opened with kKeepSchema may be used only for Copy.
  enum Upgrade { kUpgradeSchema, kKeepSchema };
  // Every commit survives a crash of the process. Only a synced one is sure to survive a power cut.
  enum Durability { kUnsynced, kSynced };

  // Version N of the schema is the result of the first N `migrations`. A file of a later version,
  // or from another program, is refused and left unmodified.
  static absl::StatusOr<std::unique_ptr<Database>> Open(const std::filesystem::path& path,
                                                        std::span<const char* const> migrations,
                                                        Upgrade upgrade);
  ~Database();

  // Runs `work` with the connection. While another program has the file locked, it retries, so
  // `work` may run more than once. After ten seconds it gives UNAVAILABLE.
  absl::Status Read(const Work& work);
  // Like Read, but in a transaction that is rolled back unless `work` succeeds. Gives DATA_LOSS if
  // the database's files have been removed, because the write would be lost when the process ends.
  absl::Status Write(Durability durability, const Work& work);
  // Like Write, for a tiny write that must succeed even on a full disk.
  absl::Status WriteUsingReserve(Durability durability, const Work& work);
  // Calls `attempt`. While that gives RESOURCE_EXHAUSTED and the disk reserve lasts, frees a piece
  // of the reserve and tries again.
  absl::Status UsingReserve(const std::function<absl::Status()>& attempt);

  // Checkpoints the write-ahead log and truncates it, which frees its disk space.
  absl::Status TruncateLog();

  // Streams a consistent snapshot of the database file. Writes may continue meanwhile.
  absl::Status Copy(const ByteSink& sink);

  // Fails unless the disk can take `bytes` more and still have room to record a deletion.
  absl::Status CheckDiskSpace(int64_t bytes) const;
  // The DATA_LOSS error for a corrupt database.
  absl::Status Damaged(std::string_view detail) const;

 private:
  explicit Database(std::filesystem::path path);

  absl::Status CreateIfMissing() const;
  absl::Status Connect(std::span<const char* const> migrations, Upgrade upgrade);
  absl::Status CheckFilesInPlace();
  absl::Status CheckNotTruncated() const;
  absl::Status Try(const std::function<absl::Status()>& action) const;
  absl::Status DiskFull() const;

  const std::filesystem::path path_;
  const std::filesystem::path log_path_;
  const DiskReserve reserve_;

  std::mutex mutex_;  // Guards the rest.
  std::unique_ptr<SQLite::Database> connection_;
  uint64_t inode_ = 0;  // Of the database file that the connection has open.
  uint64_t log_inode_ = 0;
  absl::Status loss_;  // Permanent, once either file is found to be gone or truncated.
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_STORE_DATABASE_H_
