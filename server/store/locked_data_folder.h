// The server's data folder: its lock, its token and the paths of its files, which docs/service.md
// lists.

#ifndef MANYRUN_SERVER_STORE_LOCKED_DATA_FOLDER_H_
#define MANYRUN_SERVER_STORE_LOCKED_DATA_FOLDER_H_

#include <filesystem>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "server/base/files.h"

namespace manyrun::server {

// Holds the folder's lock while it exists, so that only one server uses the folder at a time.
class LockedDataFolder {
 public:
  // Creates the folder if it is missing. Fails if another process has it locked.
  static absl::StatusOr<LockedDataFolder> Open(const std::filesystem::path& path);

  static constexpr char kStoreName[] = "store.db";

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path store() const { return path_ / kStoreName; }
  std::filesystem::path named_tokens() const { return path_ / "tokens.json"; }
  std::filesystem::path crashes() const { return path_ / "crashes"; }
  std::filesystem::path heartbeat() const { return path_ / "vitals"; }

  // Reads the bearer token, generating it first if there is none.
  absl::StatusOr<std::string> Token() const;

  // Writes the file that tells local clients to which address they may send the token. They trust
  // it only while it is locked, which is for as long as the result is kept.
  absl::StatusOr<File> Advertise(const std::string& address) const;

 private:
  LockedDataFolder(std::filesystem::path path, File lock)
      : path_(std::move(path)), lock_(std::move(lock)) {}

  std::filesystem::path path_;
  File lock_;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_STORE_LOCKED_DATA_FOLDER_H_
