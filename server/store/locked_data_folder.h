#ifndef MANYRUN_SERVER_STORE_LOCKED_DATA_FOLDER_H_
#define MANYRUN_SERVER_STORE_LOCKED_DATA_FOLDER_H_

#include <filesystem>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "server/base/files.h"

namespace manyrun::server {

// A data folder, which one server at a time holds. docs/service.md lists its files.
class LockedDataFolder {
 public:
  // Makes it if it is missing.
  static absl::StatusOr<LockedDataFolder> Open(const std::filesystem::path& path);

  static constexpr char kStoreName[] = "store.db";

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path store() const { return path_ / kStoreName; }
  std::filesystem::path crashes() const { return path_ / "crashes"; }
  std::filesystem::path heartbeat() const { return path_ / "vitals"; }

  // Makes one if there is none.
  absl::StatusOr<std::string> Token() const;

  // Tells clients that they may send the token to `address`, for as long as the file is kept open.
  absl::StatusOr<File> Advertise(const std::string& address) const;

 private:
  LockedDataFolder(std::filesystem::path path, File lock)
      : path_(std::move(path)), lock_(std::move(lock)) {}

  std::filesystem::path path_;
  File lock_;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_STORE_LOCKED_DATA_FOLDER_H_
