#include "client/web/work_folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <deque>
#include <filesystem>
#include <system_error>
#include <utility>

#include "absl/strings/match.h"
#include "client/spec/model_files.h"
#include "client/spec/spec_file.h"
#include "client/spec/uploaded_files.h"
#include "client/web/digest.h"
#include "common/text/utf8.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxListedFiles = 2000;
constexpr size_t kMaxScannedEntries = 50'000;
constexpr ptrdiff_t kMaxPathSteps = 16;
// A larger file is tagged by its size and time of change, so that listing it need not read it.
constexpr off_t kMaxHashedBytes = 256 << 10;

// A data folder may be within this one. Of its files, only that of its named tokens has the
// extension of a spec.
bool IsVisibleName(const std::string& name) {
  return !name.starts_with('.') && !absl::EqualsIgnoreCase(name, "tokens.json") &&
         ValidUtf8Bytes(name) == name.size() && std::ranges::none_of(name, absl::ascii_iscntrl);
}

bool HasWorkExtension(const std::string& name) {
  return HasModelExtension(name) || HasSpecExtension(name) ||
         absl::EndsWithIgnoreCase(name, ".csv") || absl::EndsWithIgnoreCase(name, ".tsv") ||
         absl::EndsWithIgnoreCase(name, ".xlsx");
}

// Installed packages, which are full of .py and .json files.
bool IsPackageFolder(const std::string& name) {
  return name == "node_modules" || name == "site-packages";
}

absl::Status SystemCause(int error = errno) {
  const std::string cause = std::generic_category().message(error);
  switch (error) {
    case ENOENT:
      return absl::NotFoundError(cause);
    case ELOOP:
    case ENOTDIR:
      return absl::PermissionDeniedError(
          "the page follows no symbolic link, and only folders hold files");
    case EACCES:
    case EPERM:
    case EROFS:
      return absl::PermissionDeniedError(cause);
    case ENAMETOOLONG:
      return absl::InvalidArgumentError(cause);
    default:
      return absl::InternalError(cause);
  }
}

absl::Status Cannot(const char* verb, const std::string& path, const absl::Status& cause) {
  return {cause.code(),
          fmt::format("cannot {} '{}': {}", verb, path, std::string(cause.message()))};
}

struct RegularFile {
  static absl::StatusOr<RegularFile> Open(int folder, const std::string& name) {
    // Without O_NONBLOCK, opening a named pipe would wait for a writer.
    RegularFile file{OwnedDescriptor(
        openat(folder, name.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC))};
    if (!file.descriptor.is_open() || fstat(file.descriptor.get(), &file.facts) != 0) {
      return SystemCause();
    }
    if (!S_ISREG(file.facts.st_mode)) return absl::PermissionDeniedError("it is not a file");
    return file;
  }

  absl::StatusOr<std::string> Bytes() const {
    std::string bytes(facts.st_size, '\0');
    for (size_t size = 0; size < bytes.size();) {
      const ssize_t count = pread(descriptor.get(), &bytes[size], bytes.size() - size, size);
      if (count < 0) return SystemCause();
      if (count == 0) bytes.resize(size);
      size += count;
    }
    return bytes;
  }

  absl::StatusOr<std::string> Tag() const {
    if (facts.st_size > kMaxHashedBytes) {
      return EntityTag(fmt::format("{} {} {}.{}", facts.st_ino, facts.st_size, facts.st_mtim.tv_sec,
                                   facts.st_mtim.tv_nsec));
    }
    MANYRUN_LET(bytes, Bytes());
    return EntityTag(bytes);
  }

  OwnedDescriptor descriptor;
  struct stat facts = {};
};

// A hidden file that is deleted unless it is renamed.
class Draft {
 public:
  explicit Draft(int folder) : folder_(folder) {}
  ~Draft() { unlinkat(folder_, name_.c_str(), 0); }

  // Returns the tag of what it wrote.
  absl::StatusOr<std::string> Write(std::string_view bytes, std::optional<mode_t> mode) {
    unlinkat(folder_, name_.c_str(), 0);  // A process that was killed may have left one.
    RegularFile file{OwnedDescriptor(openat(
        folder_, name_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode.value_or(0666)))};
    const int number = file.descriptor.get();
    if (number < 0) return SystemCause();
    if (mode) fchmod(number, *mode);  // Some file systems have no modes.
    while (!bytes.empty()) {
      const ssize_t count = write(number, bytes.data(), bytes.size());
      if (count < 0) return SystemCause();
      bytes.remove_prefix(count);
    }
    if (fsync(number) != 0 || fstat(number, &file.facts) != 0) return SystemCause();
    return file.Tag();
  }

  absl::Status RenameTo(const std::string& name, bool may_replace) const {
    int result = renameat2(folder_, name_.c_str(), folder_, name.c_str(),
                           may_replace ? 0 : RENAME_NOREPLACE);
    // Network file systems lack that flag, and there the caller's own check must do.
    if (result != 0 && errno == EINVAL)
      result = renameat(folder_, name_.c_str(), folder_, name.c_str());
    if (result == 0) return absl::OkStatus();
    return errno == EEXIST ? absl::FailedPreconditionError("it is already there") : SystemCause();
  }

 private:
  const int folder_;
  const std::string name_ = fmt::format(".manyrun-{}.tmp", getpid());
};

// Checks that the file has `etag`, or with none is absent. Returns its permissions.
absl::StatusOr<std::optional<mode_t>> CheckUnchanged(int folder, const std::string& name,
                                                     const std::optional<std::string>& etag) {
  const absl::StatusOr<RegularFile> file = RegularFile::Open(folder, name);
  if (absl::IsNotFound(file.status())) {
    if (!etag) return std::nullopt;
    return absl::FailedPreconditionError("it has been removed from the disk");
  }
  if (!file.ok()) return file.status();
  if (!etag) return absl::FailedPreconditionError("it is already there");
  MANYRUN_LET(tag, file->Tag());
  if (tag != *etag) return absl::FailedPreconditionError("it has changed on the disk");
  if ((file->facts.st_mode & 0222) == 0) return absl::PermissionDeniedError("it is read-only");
  return file->facts.st_mode & 0777;
}

}  // namespace

absl::StatusOr<std::unique_ptr<WorkFolder>> WorkFolder::Open(const std::string& path) {
  std::error_code error;
  const fs::path absolute = fs::canonical(path, error);
  if (error) return CannotRead(path, error.message());
  OwnedDescriptor root(open(absolute.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!root.is_open()) return CannotRead(path, std::generic_category().message(errno));
  return std::unique_ptr<WorkFolder>(new WorkFolder(absolute, std::move(root)));
}

WorkFolder::WorkFolder(std::string path, OwnedDescriptor root)
    : path_(std::move(path)), root_(std::move(root)) {}

absl::StatusOr<OwnedDescriptor> WorkFolder::OpenFolder(const std::string& path,
                                                       bool makes_folders) const {
  constexpr int kFlags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
  OwnedDescriptor folder(openat(root_.get(), ".", kFlags));
  if (!folder.is_open()) return SystemCause();
  for (const fs::path& step : fs::path(path)) {
    if (makes_folders && mkdirat(folder.get(), step.c_str(), 0777) != 0 && errno != EEXIST) {
      return SystemCause();
    }
    OwnedDescriptor next(openat(folder.get(), step.c_str(), kFlags));
    if (!next.is_open()) return SystemCause();
    folder = std::move(next);
  }
  return folder;
}

absl::StatusOr<WorkFolder::Place> WorkFolder::Locate(const std::string& path,
                                                     bool makes_folders) const {
  const std::optional<std::string> within = PathWithinFolder(path);
  if (!within) return absl::PermissionDeniedError("it is outside the folder");
  const fs::path steps = *within;
  if (!std::all_of(steps.begin(), steps.end(), IsVisibleName) || !HasWorkExtension(*within)) {
    return absl::PermissionDeniedError(
        "the page uses only .sim, .py, .yaml, .yml, .json, .csv, .tsv and .xlsx files, and none "
        "that is hidden");
  }
  if (std::distance(steps.begin(), steps.end()) > kMaxPathSteps) {
    return absl::InvalidArgumentError("it is in too many folders");
  }
  MANYRUN_LET(folder, OpenFolder(steps.parent_path(), makes_folders));
  return Place{std::move(folder), steps.filename()};
}

WorkFolder::Listing WorkFolder::List() const {
  Listing listing;
  size_t scanned = 0;
  for (std::deque<fs::path> waiting(1); !waiting.empty() && !listing.is_truncated;
       waiting.pop_front()) {
    const fs::path& parent = waiting.front();
    absl::StatusOr<OwnedDescriptor> folder = OpenFolder(parent, /*makes_folders=*/false);
    if (!folder.ok()) continue;
    const std::unique_ptr<DIR, int (*)(DIR*)> entries(fdopendir(folder->get()), closedir);
    if (entries == nullptr) continue;
    const int number = folder->Release();
    const bool may_descend = std::distance(parent.begin(), parent.end()) + 1 < kMaxPathSteps;
    while (const dirent* const entry = readdir(entries.get())) {
      listing.is_truncated =
          ++scanned > kMaxScannedEntries || listing.files.size() == kMaxListedFiles;
      if (listing.is_truncated) break;
      const std::string name = entry->d_name;
      if (!IsVisibleName(name)) continue;
      if ((entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN) && may_descend &&
          !IsPackageFolder(name)) {
        waiting.push_back(parent / name);
      }
      if (!HasWorkExtension(name)) continue;
      const absl::StatusOr<RegularFile> file = RegularFile::Open(number, name);
      if (const absl::StatusOr<std::string> tag = file.ok() ? file->Tag() : file.status();
          tag.ok()) {
        listing.files.push_back({parent / name, static_cast<uint64_t>(file->facts.st_size), *tag});
      }
    }
  }
  std::ranges::sort(listing.files, {}, &Entry::path);
  return listing;
}

absl::StatusOr<WorkFolder::Contents> WorkFolder::Load(const std::string& path,
                                                      size_t max_bytes) const {
  const absl::StatusOr<Place> place = Locate(path, /*makes_folders=*/false);
  if (!place.ok()) return Cannot("read", path, place.status());
  const absl::StatusOr<RegularFile> file = RegularFile::Open(place->folder.get(), place->name);
  if (!file.ok()) return Cannot("read", path, file.status());
  if (std::cmp_greater(file->facts.st_size, max_bytes)) return TooLargeToRead(path, max_bytes);
  absl::StatusOr<std::string> bytes = file->Bytes();
  if (!bytes.ok()) return Cannot("read", path, bytes.status());
  // The tag must be of these very bytes, or older, or a later save could go over a change.
  MANYRUN_LET(tag, file->facts.st_size > kMaxHashedBytes ? file->Tag() : EntityTag(*bytes));
  return Contents{*std::move(bytes), std::move(tag)};
}

absl::StatusOr<std::string> WorkFolder::Save(const std::string& path, std::string_view bytes,
                                             const std::optional<std::string>& etag) {
  const std::lock_guard lock(saving_);
  const absl::StatusOr<std::string> saved = [&]() -> absl::StatusOr<std::string> {
    MANYRUN_LET(place, Locate(path, /*makes_folders=*/!etag));
    const int folder = place.folder.get();
    MANYRUN_LET(mode, CheckUnchanged(folder, place.name, etag));
    Draft draft(folder);
    MANYRUN_LET(tag, draft.Write(bytes, mode));
    // Another program may have saved while the disk was writing.
    MANYRUN_RETURN_IF_ERROR(CheckUnchanged(folder, place.name, etag).status());
    MANYRUN_RETURN_IF_ERROR(draft.RenameTo(place.name, /*may_replace=*/etag.has_value()));
    fsync(folder);
    return tag;
  }();
  if (saved.ok()) return *saved;
  const bool has_lost_folder = etag && absl::IsNotFound(saved.status());
  return Cannot("save", path,
                has_lost_folder ? absl::FailedPreconditionError("its folder has been removed")
                                : saved.status());
}

absl::StatusOr<std::string> WorkFolder::Read(const std::string& path, size_t max_bytes) const {
  absl::StatusOr<Contents> contents = Load(path, max_bytes);
  if (!contents.ok()) return absl::InvalidArgumentError(contents.status().message());
  return std::move(contents->bytes);
}

// A link counts, so that importing one is an error that says why.
bool WorkFolder::Has(const std::string& path) const {
  const absl::StatusOr<Place> place = Locate(path, /*makes_folders=*/false);
  struct stat facts = {};
  return place.ok() &&
         fstatat(place->folder.get(), place->name.c_str(), &facts, AT_SYMLINK_NOFOLLOW) == 0 &&
         (S_ISREG(facts.st_mode) || S_ISLNK(facts.st_mode));
}

}  // namespace manyrun::client
