// The files that came with a request, for reading a spec from someone who may not read this
// machine's disk.

#ifndef MANYRUN_CLIENT_SPEC_UPLOADED_FILES_H_
#define MANYRUN_CLIENT_SPEC_UPLOADED_FILES_H_

#include <chrono>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "client/input/file_source.h"

namespace manyrun::client {

// What reading one spec may cost.
struct UploadLimits {
  size_t spec_bytes = size_t{2} << 20;  // Parsing YAML takes a hundred times its size in memory.
  // Of all the files, once expanded. One counts each time that the spec names it.
  size_t total_bytes = size_t{128} << 20;
  std::chrono::seconds time{10};
};

// `path` without its "." and ".." steps. Nothing if it is absolute, or climbs out of its folder.
std::optional<std::string> PathWithinFolder(const std::string& path);

// It serves one reading of a spec, on one thread: its limits count from when it is made.
class UploadedFiles final : public FileSource {
 public:
  // `others`, if not null, supplies the files that were not uploaded.
  explicit UploadedFiles(const FileSource* others = nullptr, UploadLimits limits = {})
      : others_(others), limits_(limits) {}

  // `bytes` must outlive this object.
  absl::Status Add(const std::string& path, std::string_view bytes);

  absl::StatusOr<std::string> Read(const std::string& path, size_t max_bytes) const override;
  bool Has(const std::string& path) const override;
  absl::Status CheckExpansion(size_t bytes) const override;

 private:
  absl::StatusOr<std::string> Find(const std::string& path, size_t max_bytes) const;

  const FileSource* const others_;
  const UploadLimits limits_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::map<std::string, std::string_view> files_;
  mutable size_t earlier_bytes_ = 0;
  mutable size_t latest_bytes_ = 0;  // Of the file that was read last, at its largest.
};

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_SPEC_UPLOADED_FILES_H_
