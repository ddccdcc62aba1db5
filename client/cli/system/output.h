#ifndef MANYRUN_CLIENT_CLI_SYSTEM_OUTPUT_H_
#define MANYRUN_CLIENT_CLI_SYSTEM_OUTPUT_H_

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace manyrun::client {

// Where results go. It remembers the first failure to write, and drops what comes after.
// Not thread-safe.
class Output {
 public:
  // With kPrivateAndSynced only its owner can read the file, and it is on the disk before it
  // replaces the old one.
  enum Care { kOrdinary, kPrivateAndSynced };

  static std::unique_ptr<Output> Standard();
  // An ordinary file is written under a temporary name, and is replaced only by Commit. A device,
  // a pipe or the file that standard output goes to is written in place.
  static absl::StatusOr<std::unique_ptr<Output>> Open(const std::string& path,
                                                      Care care = kOrdinary);

  // The file that Commit would replace: `path` made absolute, with links followed.
  static std::string Resolve(const std::string& path);
  // Where CommitAsPartial puts what was meant for that file.
  static std::string PartialName(std::string target);

  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  void Write(std::string_view text);
  void Flush();
  // Calls Write.
  std::function<void(std::string_view)> writer() {
    return [this](std::string_view text) { Write(text); };
  }

  // Ends the writing, and gives the file its name.
  absl::Status Commit() { return CommitAs(target_); }
  // Or leaves the old file alone, and returns the name of the new one beside it.
  absl::StatusOr<std::string> CommitAsPartial();

  const std::string& target() const { return target_; }
  const absl::Status& status() const { return status_; }
  bool in_place() const { return temporary_.empty(); }
  // Removes what Commit has not named. Any thread may call this.
  void Discard() const;

 private:
  Output(int descriptor, std::string name, std::string target = "", std::string temporary = "");

  absl::Status CommitAs(const std::string& path);
  void WriteThrough(std::string_view text);
  void Check(bool succeeded);

  int descriptor_;
  const std::string name_;    // For messages.
  const std::string target_;  // With links followed.
  const std::string temporary_;
  Care care_ = kOrdinary;
  std::string buffer_;
  absl::Status status_;
};

// Whether writing failed because the reader had left, as `head` does. That needs no message.
bool IsClosedPipe(const absl::Status& status);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_CLI_SYSTEM_OUTPUT_H_
