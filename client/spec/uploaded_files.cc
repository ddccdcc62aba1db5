#include "client/spec/uploaded_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <filesystem>
#include <utility>

#include "client/spec/spec_file.h"
#include "common/text/utf8.h"
#include "proto/status_macros.h"

namespace manyrun::client {

std::optional<std::string> PathWithinFolder(const std::string& path) {
  if (path.size() >= PATH_MAX || path.find('\0') != std::string::npos) return std::nullopt;
  const std::filesystem::path normal = std::filesystem::path(path).lexically_normal();
  if (normal.empty() || normal.is_absolute() || *normal.begin() == "..") return std::nullopt;
  return normal.string();
}

absl::Status UploadedFiles::Add(const std::string& path, std::string_view bytes) {
  if (ValidUtf8Bytes(path) < path.size()) {
    return absl::InvalidArgumentError("an uploaded file's name is not UTF-8 text");
  }
  const std::optional<std::string> within = PathWithinFolder(path);
  if (!within) {
    return absl::InvalidArgumentError(
        fmt::format("an uploaded file needs a path within the folder, not '{}'", path));
  }
  if (files_.emplace(*within, bytes).second) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format("'{}' is uploaded twice", path));
}

absl::StatusOr<std::string> UploadedFiles::Read(const std::string& path, size_t max_bytes) const {
  const size_t limit = HasSpecExtension(path) ? limits_.spec_bytes : limits_.total_bytes;
  MANYRUN_LET(bytes, Find(path, std::min(max_bytes, limit)));
  earlier_bytes_ += std::exchange(latest_bytes_, 0);
  const absl::Status status = CheckExpansion(bytes.size());
  if (!status.ok()) return CannotRead(path, std::string(status.message()));
  return std::move(bytes);
}

absl::StatusOr<std::string> UploadedFiles::Find(const std::string& path, size_t max_bytes) const {
  const std::optional<std::string> within = PathWithinFolder(path);
  if (!within) return CannotRead(path, "it is outside the folder");
  const auto file = files_.find(*within);
  if (file == files_.end()) {
    if (others_ != nullptr) return others_->Read(*within, max_bytes);
    return CannotRead(path, "it is not among the files that were uploaded");
  }
  if (file->second.size() > max_bytes) return TooLargeToRead(path, max_bytes);
  return std::string(file->second);
}

bool UploadedFiles::Has(const std::string& path) const {
  const std::optional<std::string> within = PathWithinFolder(path);
  return within && (files_.contains(*within) || (others_ != nullptr && others_->Has(*within)));
}

absl::Status UploadedFiles::CheckExpansion(size_t bytes) const {
  latest_bytes_ = std::max(latest_bytes_, bytes);
  if (earlier_bytes_ + latest_bytes_ > limits_.total_bytes) {
    return absl::ResourceExhaustedError(
        fmt::format("the spec's files expand to over {} MB in all", limits_.total_bytes >> 20));
  }
  if (std::chrono::steady_clock::now() - start_ < limits_.time) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      fmt::format("reading the spec's files takes over {} seconds", limits_.time.count()));
}

}  // namespace manyrun::client
