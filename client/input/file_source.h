// Where the paths in a spec lead: to the disk, or only to files that someone has handed over.

#ifndef MANYRUN_CLIENT_INPUT_FILE_SOURCE_H_
#define MANYRUN_CLIENT_INPUT_FILE_SOURCE_H_

#include <cstddef>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace manyrun::client {

class FileSource {
 public:
  // Every file that this process can read, relative to the working folder.
  static const FileSource& Disk();

  virtual ~FileSource() = default;

  // An error is INVALID_ARGUMENT, and names the path.
  virtual absl::StatusOr<std::string> Read(const std::string& path, size_t max_bytes) const = 0;

  // Whether `path` names an ordinary file.
  virtual bool Has(const std::string& path) const = 0;

  // Whether the file is still under its own folder once every symbolic link is followed.
  virtual bool StaysInFolder(const std::string& /*path*/) const { return true; }

  // Is asked whenever the file that was read last grows to `bytes`, as a workbook does when it is
  // unpacked. An error ends the reading.
  virtual absl::Status CheckExpansion(size_t /*bytes*/) const { return absl::OkStatus(); }
};

absl::Status CannotRead(const std::string& path, const std::string& cause);
absl::Status TooLargeToRead(const std::string& path, size_t max_bytes);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_INPUT_FILE_SOURCE_H_
