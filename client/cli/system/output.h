#ifndef MANYRUN_CLIENT_CLI_SYSTEM_OUTPUT_H_
#define MANYRUN_CLIENT_CLI_SYSTEM_OUTPUT_H_

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace manyrun::client {

// A buffered writer to a file or to standard output. It remembers the first write error, and
// discards everything after that. Not thread-safe.
class Output {
 public:
  // With kPrivateAndSynced only its owner can read the file, and it is on the disk before it
  // replaces the old one.
  enum Protection { kOrdinary, kPrivateAndSynced };

  static std::unique_ptr<Output> Standard();
  // An ordinary file is written under a temporary name, and is replaced only by Commit. A device,
  // a pipe or the file that standard output goes to is written in place.
  static absl::StatusOr<std::unique_ptr<Output>> Open(const std::string& path,
                                                      Protection protection = kOrdinary);

  // The file that Commit would replace: `path` made absolute, with links followed.
  static std::string Resolve(const std::string& path);
  // The name that CommitAsPartial uses in place of `target`.
  static std::string PartialName(std::string target);

  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  void Write(std::string_view text);
  void Flush();
  // A function that calls Write, for the formatters.
  std::function<void(std::string_view)> writer() {
    return [this](std::string_view text) { Write(text); };
  }

  // Closes the file, and atomically renames it over the target.
  absl::Status Commit() { return CommitAs(target_); }
  // Like Commit, but leaves the target alone and uses PartialName. Returns that name.
  absl::StatusOr<std::string> CommitAsPartial();

  const std::string& target() const { return target_; }
  const absl::Status& status() const { return status_; }
  bool in_place() const { return temporary_.empty(); }
  // Deletes the temporary file, if it is still there. Any thread may call this.
  void Discard() const;

 private:
  Output(int descriptor, std::string name, std::string target = "", std::string temporary = "");

  absl::Status CommitAs(const std::string& path);
  void WriteThrough(std::string_view text);
  void Check(bool succeeded);

  int descriptor_;
  const std::string name_;    // For messages.
  const std::string target_;  // An absolute path, with links followed.
  const std::string temporary_;
  Protection protection_ = kOrdinary;
  std::string buffer_;
  absl::Status status_;
};

// Whether writing failed because the reader had left, as `head` does. That needs no message.
bool IsClosedPipe(const absl::Status& status);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_CLI_SYSTEM_OUTPUT_H_
