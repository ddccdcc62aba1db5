#include "client/input/file_source.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <fstream>

namespace manyrun::client {
namespace {

namespace fs = std::filesystem;

class DiskFiles final : public FileSource {
 public:
  // Reads in pieces, since a pipe or a device has no size, and may have no end.
  absl::StatusOr<std::string> Read(const std::string& path, size_t max_bytes) const override {
    if (path.find('\0') != std::string::npos) return CannotRead(path, "no file has such a name");
    std::string bytes;
    std::error_code has_no_size;
    if (const uintmax_t size = fs::file_size(path, has_no_size); !has_no_size) {
      if (size > max_bytes) return TooLargeToRead(path, max_bytes);
      bytes.reserve(size);
    }
    std::ifstream file(path, std::ios::binary);
    for (char piece[1 << 16]; file.read(piece, sizeof piece) || file.gcount() > 0;) {
      bytes.append(piece, file.gcount());
      if (bytes.size() > max_bytes) return TooLargeToRead(path, max_bytes);
    }
    if (!file.eof()) return CannotRead(path, std::strerror(errno));
    return bytes;
  }

  bool Has(const std::string& path) const override {
    std::error_code absent;
    return fs::is_regular_file(path, absent);
  }

  bool StaysInFolder(const std::string& path) const override {
    std::error_code error;
    const fs::path folder = fs::canonical(fs::path(path).parent_path() / ".", error);
    if (error) return false;
    const fs::path target = fs::canonical(path, error);
    return !error &&
           std::mismatch(folder.begin(), folder.end(), target.begin(), target.end()).first ==
               folder.end();
  }
};

}  // namespace

const FileSource& FileSource::Disk() {
  static const DiskFiles kDisk;
  return kDisk;
}

absl::Status CannotRead(const std::string& path, const std::string& cause) {
  return absl::InvalidArgumentError(fmt::format("cannot read '{}': {}", path, cause));
}

absl::Status TooLargeToRead(const std::string& path, size_t max_bytes) {
  return CannotRead(path, fmt::format("it is larger than {} MB", max_bytes >> 20));
}

}  // namespace manyrun::client
