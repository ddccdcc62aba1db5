#ifndef MANYRUN_SERVER_BASE_FILES_H_
#define MANYRUN_SERVER_BASE_FILES_H_

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"

namespace manyrun::server {

// An open file. Closing it lets go of its lock.
class File {
 public:
  File() = default;
  File(File&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  File& operator=(File&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~File();

  // For appending. Makes it if it is missing, and leaves it to its owner alone either way.
  static absl::StatusOr<File> OpenPrivate(const std::filesystem::path& path);
  // Puts a new, private, locked file at `path`. No reader sees it unfinished or unlocked.
  static absl::StatusOr<File> Replace(const std::filesystem::path& path, std::string_view text);

  bool TryLock() const;
  int fd() const { return fd_; }

 private:
  int fd_ = -1;
};

absl::StatusOr<std::string> ReadWholeFile(const std::filesystem::path& path);

// `to` is new and private. `from` may be a pipe.
absl::Status CopyToPrivateFile(const std::filesystem::path& from, const std::filesystem::path& to);

// Waits until a file's contents, or a folder's names, are on the disk.
absl::Status SyncToDisk(const std::filesystem::path& path);

// 0 if there is no such file.
int64_t SizeOfFile(const std::filesystem::path& path);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_BASE_FILES_H_
