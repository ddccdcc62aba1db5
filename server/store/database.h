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

// An SQLite file, with its schema up to date and its errors put in a user's words. Thread-safe.
class Database {
 public:
  using Work = std::function<absl::Status(SQLite::Database&)>;
  using ByteSink = std::function<absl::Status(const std::string&)>;

  // With kKeepSchema, the database is fit for nothing but Copy.
  enum Upgrade { kUpgradeSchema, kKeepSchema };
  // Every commit outlasts the process. Only a synced one is sure to outlast a power cut.
  enum Durability { kUnsynced, kSynced };

  // Version N of the schema is what the first N `migrations` make. A file of a later version, or
  // of another program, is refused untouched.
  static absl::StatusOr<std::unique_ptr<Database>> Open(const std::filesystem::path& path,
                                                        std::span<const char* const> migrations,
                                                        Upgrade upgrade);
  ~Database();

  // While another program has the file locked, these try `work` again, and after ten seconds give
  // UNAVAILABLE.
  absl::Status Read(const Work& work);
  // In a transaction, which is undone unless `work` succeeds. Gives DATA_LOSS if the files have
  // been removed from under it, as what it wrote would not outlast the process.
  absl::Status Write(Durability durability, const Work& work);
  // For a write that stores next to nothing, and must work on a full disk too.
  absl::Status WriteUsingReserve(Durability durability, const Work& work);
  // Makes room and tries `attempt` again, for as long as it gives RESOURCE_EXHAUSTED and the
  // reserve lasts.
  absl::Status UsingReserve(const std::function<absl::Status()>& attempt);

  // Moves what is in the write-ahead log into the file, and gives the log's room back to the disk.
  absl::Status EmptyLog();

  // Gives the bytes of a file that holds the database as it is now. Writes go on meanwhile.
  absl::Status Copy(const ByteSink& sink);

  // Fails unless the disk can take `bytes` more and still have room to record a deletion.
  absl::Status CheckRoom(int64_t bytes) const;
  absl::Status Damaged(std::string_view detail) const;

 private:
  explicit Database(std::filesystem::path path);

  absl::Status CreateIfMissing() const;
  absl::Status Connect(std::span<const char* const> migrations, Upgrade upgrade);
  absl::Status CheckFilesInPlace();
  absl::Status CheckNotCutShort() const;
  absl::Status Try(const std::function<absl::Status()>& action) const;
  absl::Status DiskFull() const;

  const std::filesystem::path path_;
  const std::filesystem::path log_path_;
  const DiskReserve reserve_;

  std::mutex mutex_;  // Guards the rest.
  std::unique_ptr<SQLite::Database> connection_;
  uint64_t inode_ = 0;  // Of the files that the connection has open.
  uint64_t log_inode_ = 0;
  absl::Status loss_;  // Set for good once one of them is found to be gone.
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_STORE_DATABASE_H_
