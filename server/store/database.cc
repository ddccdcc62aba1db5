#include "server/store/database.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <fmt/core.h>
#include <sqlite3.h>
#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <optional>
#include <system_error>
#include <thread>
#include <utility>

#include "proto/status_macros.h"
#include "server/base/files.h"
#include "server/base/server_limits.h"

namespace manyrun::server {
namespace {

constexpr int kApplicationId = 0x6d72756e;  // "mrun"
constexpr int kPageBytes = 16384;
constexpr int kHeaderBytes = 100;

// How long another program may keep the file locked.
constexpr std::chrono::milliseconds kLockTimeout = std::chrono::seconds(10);
constexpr std::chrono::milliseconds kLockPollInterval(10);

constexpr char kPragmas[] = R"(
  PRAGMA journal_mode = WAL;
  PRAGMA journal_size_limit = 16777216;
  PRAGMA secure_delete = FAST;
  PRAGMA temp_store = MEMORY;
)";

// 0 if there is no such file.
uint64_t InodeOf(const std::filesystem::path& path) {
  struct stat file{};
  return stat(path.c_str(), &file) == 0 ? file.st_ino : 0;
}

// Reads the database file through SQLite's own descriptor. It must not be opened again, because
// closing any descriptor of a file drops all the process's POSIX locks on that file.
class FileOf {
 public:
  explicit FileOf(SQLite::Database& connection) {
    sqlite3_file_control(connection.getHandle(), "main", SQLITE_FCNTL_FILE_POINTER,
                         static_cast<void*>(&file_));
  }

  // 0 on an error.
  int64_t Size() const {
    sqlite3_int64 size = 0;
    return file_->pMethods->xFileSize(file_, &size) == SQLITE_OK ? size : 0;
  }

  bool Read(int64_t offset, std::string& bytes) const {
    return file_->pMethods->xRead(file_, bytes.data(), bytes.size(), offset) == SQLITE_OK;
  }

 private:
  sqlite3_file* file_ = nullptr;
};

// Checkpoints and truncates the log as far as it can without waiting for readers.
absl::Status CheckpointAndTruncate(SQLite::Database& connection) {
  connection.exec("PRAGMA wal_checkpoint(TRUNCATE)");
  return absl::OkStatus();
}

bool IsLockedOut(const SQLite::Exception& error) {
  return (error.getErrorCode() & 0xff) == SQLITE_BUSY;
}

}  // namespace

Database::Database(std::filesystem::path path)
    : path_(std::move(path)),
      log_path_(path_.string() + "-wal"),
      reserve_(path_.parent_path() / "reserve") {}

Database::~Database() = default;

absl::StatusOr<std::unique_ptr<Database>> Database::Open(const std::filesystem::path& path,
                                                         std::span<const char* const> migrations,
                                                         Upgrade upgrade) {
  std::unique_ptr<Database> database(new Database(path));
  MANYRUN_RETURN_IF_ERROR(database->UsingReserve(
      [&] { return database->Try([&] { return database->Connect(migrations, upgrade); }); }));
  database->reserve_.Refill();
  return database;
}

// A new database is built under another name and renamed once it has a header. So a file without a
// header has been truncated, and must not be mistaken for a new one.
absl::Status Database::CreateIfMissing() const {
  if (std::filesystem::exists(std::filesystem::symlink_status(path_))) {
    const uintmax_t size = std::filesystem::file_size(path_);
    return size >= kHeaderBytes ? absl::OkStatus()
                                : Damaged(fmt::format("it has been cut to {} bytes", size));
  }
  if (SizeOfFile(log_path_) > 0) {
    return absl::DataLossError(fmt::format(
        "the store {} is missing, though its log {} is there; put it back, use 'manyrun "
        "restore', or remove the log to start afresh",
        path_.string(), log_path_.filename().string()));
  }
  const std::string draft = path_.string() + ".new";
  std::filesystem::remove(draft);
  MANYRUN_RETURN_IF_ERROR(File::OpenPrivate(draft).status());
  SQLite::Database(draft, SQLite::OPEN_READWRITE)
      .exec(fmt::format("PRAGMA page_size = {}; PRAGMA auto_vacuum = INCREMENTAL", kPageBytes));
  std::filesystem::rename(draft, path_);
  return absl::OkStatus();
}

absl::Status Database::Connect(std::span<const char* const> migrations, Upgrade upgrade) {
  connection_ = nullptr;
  MANYRUN_RETURN_IF_ERROR(CreateIfMissing());
  int version = 0;
  {
    // The probe must leave the folder unchanged. On closing, a read-write connection would
    // checkpoint an existing log into the file, and a read-only one would leave a new log behind.
    const bool has_log = std::filesystem::exists(log_path_);
    SQLite::Database probe(path_.string(), has_log ? SQLite::OPEN_READONLY : SQLite::OPEN_READWRITE,
                           kLockTimeout.count());
    version = probe.execAndGet("PRAGMA user_version").getInt();
    const bool is_new = probe.execAndGet("SELECT count(*) FROM sqlite_schema").getInt() == 0;
    if (version < 0 ||
        (!is_new && probe.execAndGet("PRAGMA application_id").getInt() != kApplicationId)) {
      return absl::FailedPreconditionError(path_.string() + " is not a store of manyrun's");
    }
  }
  if (version > std::ssize(migrations)) {
    return absl::FailedPreconditionError(
        fmt::format("{} was written by a newer manyrun: its schema is version {}, and this one "
                    "knows up to {}. It is untouched; upgrade, or give another folder with --data",
                    path_.string(), version, migrations.size()));
  }
  connection_ = std::make_unique<SQLite::Database>(path_.string(), SQLite::OPEN_READWRITE,
                                                   kLockTimeout.count());
  connection_->exec(kPragmas);
  // A checkpoint blocks every other call, so there is one only every few megabytes. The log stays
  // smaller than the reserve, which on a full disk must make room for the checkpoint.
  connection_->exec(fmt::format("PRAGMA wal_autocheckpoint = {}",
                                std::max<int64_t>(reserve_.full_size() / 2 / kPageBytes, 1)));
  connection_->exec("SELECT count(*) FROM sqlite_schema");  // Opens the log.
  connection_->setBusyTimeout(0);  // Read retries instead, without holding the mutex.
  inode_ = InodeOf(path_);
  log_inode_ = InodeOf(log_path_);
  if (version == std::ssize(migrations) || upgrade == kKeepSchema) return absl::OkStatus();
  return Write(kSynced, [&](SQLite::Database& connection) {
    for (const char* migration : migrations.subspan(version)) connection.exec(migration);
    connection.exec(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}",
                                kApplicationId, migrations.size()));
    return absl::OkStatus();
  });
}

absl::Status Database::Read(const Work& work) {
  const auto deadline = std::chrono::steady_clock::now() + kLockTimeout;
  return Try([&] {
    while (true) {
      try {
        const std::lock_guard lock(mutex_);
        return work(*connection_);
      } catch (const SQLite::Exception& error) {
        if (!IsLockedOut(error) || std::chrono::steady_clock::now() >= deadline) throw;
      }
      std::this_thread::sleep_for(kLockPollInterval);
    }
  });
}

absl::Status Database::Write(Durability durability, const Work& work) {
  return Read([&](SQLite::Database& connection) {
    MANYRUN_RETURN_IF_ERROR(CheckFilesInPlace());
    connection.exec(durability == kSynced ? "PRAGMA synchronous = FULL"
                                          : "PRAGMA synchronous = NORMAL");
    SQLite::Transaction transaction(connection, SQLite::TransactionBehavior::IMMEDIATE);
    absl::Status status = work(connection);
    if (status.ok()) transaction.commit();
    return status;
  });
}

absl::Status Database::WriteUsingReserve(Durability durability, const Work& work) {
  return UsingReserve([&] { return Write(durability, work); });
}

absl::Status Database::TruncateLog() {
  MANYRUN_RETURN_IF_ERROR(UsingReserve([&] { return Read(CheckpointAndTruncate); }));
  reserve_.Refill();
  return absl::OkStatus();
}

absl::Status Database::UsingReserve(const std::function<absl::Status()>& attempt) {
  absl::Status status = attempt();
  for (bool has_reserve = true; has_reserve && absl::IsResourceExhausted(status);) {
    has_reserve = reserve_.ReleasePiece();
    if (connection_ != nullptr) Read(CheckpointAndTruncate).IgnoreError();
    status = attempt();
  }
  return status;
}

// SQLite keeps using files that have been deleted or replaced, and reports no error.
absl::Status Database::CheckFilesInPlace() {
  if (!loss_.ok()) return loss_;
  loss_ = CheckNotTruncated();
  if (const bool has_file = InodeOf(path_) == inode_;
      !has_file || InodeOf(log_path_) != log_inode_) {
    loss_ = absl::DataLossError(fmt::format(
        "{} was removed or replaced while the server was running, so nothing more can be stored. "
        "Before you stop the server, save what it has with 'manyrun backup FILE'; then stop it, "
        "and run 'manyrun restore FILE'",
        (has_file ? log_path_ : path_).string()));
  }
  return loss_;
}

absl::Status Database::CheckNotTruncated() const {
  return FileOf(*connection_).Size() >= kHeaderBytes
             ? absl::OkStatus()
             : Damaged("it was cut short while the server was running");
}

// SQLite's backup API and VACUUM INTO write a second file, for which the disk may have no room.
// This streams the database file itself, relying on a rule of WAL mode: a checkpoint never moves a
// commit into the file while a reader that began before that commit is open. So once a checkpoint
// has caught up with an open reader, the file is that reader's snapshot, and stays so while later
// commits accumulate in the log.
absl::Status Database::Copy(const ByteSink& sink) {
  constexpr int64_t kChunkBytes = 256 << 10;
  std::optional<SQLite::Database> reader;
  int64_t size = 0;
  const Work freeze_file = [&](SQLite::Database& connection) {
    reader.reset();
    MANYRUN_RETURN_IF_ERROR(CheckNotTruncated());
    // Deleted files cannot be opened again, but they need no reader, as nothing writes to them.
    if (CheckFilesInPlace().ok()) {
      reader.emplace(path_.string(), SQLite::OPEN_READONLY);
      reader->exec("BEGIN; SELECT count(*) FROM sqlite_schema");
    }
    int logged = 0;
    int moved = 0;
    int code = sqlite3_wal_checkpoint_v2(connection.getHandle(), "main", SQLITE_CHECKPOINT_PASSIVE,
                                         &logged, &moved);
    if (code == SQLITE_OK && moved < logged) code = SQLITE_BUSY;  // An older reader is open.
    if (code != SQLITE_OK) throw SQLite::Exception(sqlite3_errstr(code), code);
    size = FileOf(connection).Size();
    return absl::OkStatus();
  };
  MANYRUN_RETURN_IF_ERROR(UsingReserve([&] { return Read(freeze_file); }));

  std::string chunk;
  for (int64_t offset = 0; offset < size; offset += kChunkBytes) {
    chunk.resize(std::min(kChunkBytes, size - offset));
    MANYRUN_RETURN_IF_ERROR(Read([&](SQLite::Database& connection) {
      return FileOf(connection).Read(offset, chunk) ? absl::OkStatus()
                                                    : Damaged("it cannot be read");
    }));
    MANYRUN_RETURN_IF_ERROR(sink(chunk));
  }
  return absl::OkStatus();
}

absl::Status Database::CheckDiskSpace(int64_t bytes) const {
  reserve_.Refill();
  std::error_code error;
  const std::filesystem::space_info disk = std::filesystem::space(path_, error);
  const uintmax_t margin = std::min<uintmax_t>(64 * kMegabyte, disk.capacity / 4);
  return error || disk.capacity == 0 || disk.available >= bytes + margin ? absl::OkStatus()
                                                                         : DiskFull();
}

absl::Status Database::DiskFull() const {
  return absl::ResourceExhaustedError(fmt::format(
      "the disk that holds {} is full; make room, or delete an experiment", path_.string()));
}

absl::Status Database::Damaged(std::string_view detail) const {
  return absl::DataLossError(
      fmt::format("the store {} is damaged ({}); use 'manyrun restore' with a backup, or give "
                  "another folder with --data",
                  path_.string(), detail));
}

absl::Status Database::Try(const std::function<absl::Status()>& action) const try {
  return action();
} catch (const SQLite::Exception& error) {
  switch (error.getErrorCode() & 0xff) {
    case SQLITE_BUSY:
      return absl::UnavailableError(fmt::format(
          "another program, or a backup, is holding the store {}; try again", path_.string()));
    case SQLITE_FULL:
      return DiskFull();
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
      return Damaged(error.what());
    case SQLITE_NOMEM:
    case SQLITE_TOOBIG:
      return absl::ResourceExhaustedError(fmt::format("cannot store that: {}", error.what()));
    case SQLITE_IOERR:
      return absl::ResourceExhaustedError(
          fmt::format("the disk that holds {} is full, over its quota or failing", path_.string()));
    default:
      return absl::InternalError(
          fmt::format("cannot use the store {}: {}", path_.string(), error.what()));
  }
} catch (const std::filesystem::filesystem_error& error) {
  return absl::InternalError(error.what());
}

}  // namespace manyrun::server
