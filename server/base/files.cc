#include "server/base/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <sstream>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "proto/status_macros.h"

namespace manyrun::server {
namespace {

constexpr mode_t kPrivateMode = S_IRUSR | S_IWUSR;

absl::Status FileError(const char* verb, const std::filesystem::path& path, int error = errno) {
  const bool is_full = error == ENOSPC || error == EDQUOT;
  return {is_full ? absl::StatusCode::kResourceExhausted : absl::StatusCode::kInvalidArgument,
          absl::StrCat("cannot ", verb, " ", path.string(), ": ",
                       std::generic_category().message(error))};
}

}  // namespace

File::~File() {
  if (fd_ >= 0) close(fd_);
}

absl::StatusOr<File> File::OpenPrivate(const std::filesystem::path& path) {
  File file;
  file.fd_ = open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, kPrivateMode);
  if (file.fd_ < 0) return FileError("write", path);
  fchmod(file.fd_, kPrivateMode);
  return file;
}

absl::StatusOr<File> File::Replace(const std::filesystem::path& path, std::string_view text) {
  const std::filesystem::path draft = path.string() + ".new";
  unlink(draft.c_str());
  MANYRUN_LET(file, OpenPrivate(draft));
  if (!file.TryLock() || write(file.fd_, text.data(), text.size()) != std::ssize(text) ||
      fsync(file.fd_) != 0 || std::rename(draft.c_str(), path.c_str()) != 0) {
    return FileError("write", path);
  }
  return std::move(file);
}

bool File::TryLock() const { return flock(fd_, LOCK_EX | LOCK_NB) == 0; }

absl::Status CopyToPrivateFile(const std::filesystem::path& from, const std::filesystem::path& to) {
  std::ifstream source(from, std::ios::binary);
  if (!source) return FileError("read", from);
  MANYRUN_RETURN_IF_ERROR(File::OpenPrivate(to).status());
  std::ofstream target(to, std::ios::binary);
  std::string chunk(size_t{1} << 20, '\0');
  while (source && target) {
    source.read(chunk.data(), chunk.size());
    target.write(chunk.data(), source.gcount());
  }
  if (source.bad()) return FileError("read", from);
  return target.flush() ? absl::OkStatus() : FileError("write", to);
}

absl::Status SyncToDisk(const std::filesystem::path& path) {
  const int fd = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (fd < 0) return FileError("read", path);
  absl::Status status = fsync(fd) == 0 ? absl::OkStatus() : FileError("write", path);
  close(fd);
  return status;
}

int64_t SizeOfFile(const std::filesystem::path& path) {
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(path, error);
  return error ? 0 : size;
}

absl::StatusOr<std::string> ReadWholeFile(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) return FileError("read", path);
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) return FileError("read", path, EISDIR);
  std::ostringstream text;
  text << file.rdbuf();
  return std::move(text).str();
}

}  // namespace manyrun::server
