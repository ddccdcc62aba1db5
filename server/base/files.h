// File operations that report errors as statuses. A "private" file is one that only its owner can
// read or write. A full disk gives RESOURCE_EXHAUSTED.

#ifndef MANYRUN_SERVER_BASE_FILES_H_
#define MANYRUN_SERVER_BASE_FILES_H_

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"

namespace manyrun::server {

// Owns a file descriptor. Closing it releases any lock on the file.
class File {
 public:
  File() = default;
  File(File&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  File& operator=(File&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~File();

  // Opens a file for appending, creating it if it is missing, and makes it private.
  static absl::StatusOr<File> OpenPrivate(const std::filesystem::path& path);
  // Atomically puts a new, private, locked file at `path`. No reader sees it incomplete or
  // unlocked.
  static absl::StatusOr<File> Replace(const std::filesystem::path& path, std::string_view text);

  // Takes an exclusive advisory lock, without waiting. Returns false if someone else has it.
  bool TryLock() const;
  int fd() const { return fd_; }

 private:
  int fd_ = -1;
};

absl::StatusOr<std::string> ReadWholeFile(const std::filesystem::path& path);

// Creates `to` as a private file. `from` may be a pipe.
absl::Status CopyToPrivateFile(const std::filesystem::path& from, const std::filesystem::path& to);

// Waits until a file's contents, or a folder's entries, have reached the disk (fsync).
absl::Status SyncToDisk(const std::filesystem::path& path);

// 0 if there is no such file.
int64_t SizeOfFile(const std::filesystem::path& path);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_BASE_FILES_H_
