#include "client/cli/system/output.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <random>
#include <utility>

#include "absl/strings/cord.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

constexpr size_t kBufferBytes = size_t{64} << 10;
constexpr char kClosedPipeMark[] = "manyrun/closed-pipe";

absl::Status CannotWrite(const std::string& name) {
  const int cause = errno;
  absl::Status status =
      absl::InvalidArgumentError(fmt::format("cannot write {}: {}", name, std::strerror(cause)));
  if (cause == EPIPE) status.SetPayload(kClosedPipeMark, absl::Cord());
  return status;
}

bool IsOpenAs(int descriptor, const struct stat& file) {
  struct stat open_file{};
  return fstat(descriptor, &open_file) == 0 && open_file.st_dev == file.st_dev &&
         open_file.st_ino == file.st_ino;
}

// Opens a file without a temporary copy. If it is standard output or error, the descriptor is
// duplicated, so that the two share a file offset and neither overwrites the other.
int OpenInPlace(const std::string& path, const struct stat& file) {
  for (const int standard : {STDOUT_FILENO, STDERR_FILENO}) {
    if (IsOpenAs(standard, file)) return dup(standard);
  }
  return open(path.c_str(), O_WRONLY | O_CLOEXEC);
}

}  // namespace

Output::Output(int descriptor, std::string name, std::string target, std::string temporary)
    : descriptor_(descriptor),
      name_(std::move(name)),
      target_(std::move(target)),
      temporary_(std::move(temporary)) {}

std::unique_ptr<Output> Output::Standard() {
  return std::unique_ptr<Output>(new Output(dup(STDOUT_FILENO), "to standard output"));
}

absl::StatusOr<std::unique_ptr<Output>> Output::Open(const std::string& path,
                                                     Protection protection) {
  const std::string name = "'" + path + "'";
  struct stat file{};
  const bool exists = stat(path.c_str(), &file) == 0;
  if (!exists && (errno != ENOENT || path.empty())) return CannotWrite(name);
  if (exists &&
      (!S_ISREG(file.st_mode) || IsOpenAs(STDOUT_FILENO, file) || IsOpenAs(STDERR_FILENO, file))) {
    const int descriptor = OpenInPlace(path, file);
    if (descriptor < 0) return CannotWrite(name);
    return std::unique_ptr<Output>(new Output(descriptor, name));
  }
  if (exists && access(path.c_str(), W_OK) != 0) return CannotWrite(name);

  const std::filesystem::path target = Resolve(path);
  const std::string temporary =
      target.parent_path() / fmt::format(".manyrun-{:08x}.tmp", std::random_device()());
  const mode_t mode = protection == kPrivateAndSynced ? 0600 : 0666;
  const int descriptor = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (descriptor < 0) return CannotWrite(name);
  if (exists && protection == kOrdinary) fchmod(descriptor, file.st_mode & 0777);
  std::unique_ptr<Output> output(new Output(descriptor, name, target, temporary));
  output->protection_ = protection;
  return output;
}

std::string Output::Resolve(const std::string& path) {
  std::error_code error;
  const std::filesystem::path target =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
  return error ? path : target.string();
}

std::string Output::PartialName(std::string target) {
  // A page keeps ".html" last, for browsers. Any other file ends in ".partial", so that a script's
  // `*.csv` does not match an incomplete run.
  target.insert(target.ends_with(".html") ? target.rfind('.') : target.size(), ".partial");
  return target;
}

Output::~Output() {
  if (descriptor_ >= 0) close(descriptor_);
  Discard();
}

void Output::Write(std::string_view text) {
  if (buffer_.size() + text.size() < kBufferBytes) {
    buffer_ += text;
    return;
  }
  Flush();
  WriteThrough(text);
}

void Output::Flush() {
  WriteThrough(buffer_);
  buffer_.clear();
}

absl::StatusOr<std::string> Output::CommitAsPartial() {
  std::string path = PartialName(target_);
  MANYRUN_RETURN_IF_ERROR(CommitAs(path));
  return path;
}

absl::Status Output::CommitAs(const std::string& path) {
  Flush();
  if (protection_ == kPrivateAndSynced) Check(fsync(descriptor_) == 0);
  Check(close(std::exchange(descriptor_, -1)) == 0);
  if (status_.ok() && !in_place()) {
    Check(rename(temporary_.c_str(), path.c_str()) == 0);
  }
  return status_;
}

void Output::Discard() const {
  if (!in_place()) unlink(temporary_.c_str());
}

void Output::WriteThrough(std::string_view text) {
  while (!text.empty() && status_.ok()) {
    const ssize_t written = write(descriptor_, text.data(), text.size());
    Check(written >= 0 || errno == EINTR);
    if (written > 0) text.remove_prefix(written);
  }
}

void Output::Check(bool succeeded) {
  if (!succeeded) status_.Update(CannotWrite(name_));
}

bool IsClosedPipe(const absl::Status& status) {
  return status.GetPayload(kClosedPipeMark).has_value();
}

}  // namespace manyrun::client
