#include "server/store/locked_data_folder.h"

#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "proto/status_macros.h"
#include "server/base/digest.h"

namespace manyrun::server {

absl::StatusOr<LockedDataFolder> LockedDataFolder::Open(const std::filesystem::path& path) {
  std::error_code error;
  if (std::filesystem::create_directories(path, error)) {
    std::filesystem::permissions(path, std::filesystem::perms::owner_all, error);
  }
  if (error) {
    return absl::InvalidArgumentError(
        absl::StrCat("cannot make the data folder ", path.string(), ": ", error.message()));
  }
  MANYRUN_LET(lock, File::OpenPrivate(path / "lock"));
  if (!lock.TryLock()) {
    return absl::InvalidArgumentError(
        absl::StrCat("the data folder ", path.string(),
                     " is in use by another server; stop that one, or give another with --data"));
  }
  return LockedDataFolder(path, std::move(lock));
}

absl::StatusOr<std::string> LockedDataFolder::Token() const {
  const std::filesystem::path path = path_ / "token";
  std::error_code ignored;
  MANYRUN_RETURN_IF_ERROR(std::filesystem::exists(path, ignored)
                              ? File::OpenPrivate(path).status()
                              : File::Replace(path, RandomHex(32) + "\n").status());
  MANYRUN_LET(token, ReadWholeFile(path));
  absl::StripAsciiWhitespace(&token);
  if (token.empty()) {
    return absl::InvalidArgumentError(path.string() + " is empty; delete it to get a new token");
  }
  return token;
}

absl::StatusOr<File> LockedDataFolder::Advertise(const std::string& address) const {
  return File::Replace(path_ / "address", address + "\n");
}

}  // namespace manyrun::server
