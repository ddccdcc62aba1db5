// Reads the text files that users write, and makes errors that point to a line and column in them.

#ifndef MANYRUN_CLIENT_INPUT_SOURCE_H_
#define MANYRUN_CLIENT_INPUT_SOURCE_H_

#include <cstddef>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "client/input/file_source.h"
#include "common/csv/csv_file.h"

namespace manyrun::client {

// The most that a server takes in one request by default, and so in a spec or a model.
inline constexpr size_t kMaxRequestBytes = size_t{64} << 20;

// UTF-8 text with no byte-order mark, whose lines end with "\n".
struct Source {
  static absl::StatusOr<Source> Read(const std::string& path,
                                     const FileSource& files = FileSource::Disk());
  // Like Read, but keeps bytes that are not UTF-8. It is for files of which only some parts are
  // used.
  static absl::StatusOr<Source> ReadUnchecked(const std::string& path, size_t max_bytes,
                                              const FileSource& files = FileSource::Disk());

  // The bytes as they are, for a file that is not text.
  static absl::StatusOr<Source> ReadBinary(const std::string& path, size_t max_bytes,
                                           const FileSource& files = FileSource::Disk());

  // Resolves a path that this file names, relative to this file's folder.
  std::string PathOf(const std::string& file) const;

  // An INVALID_ARGUMENT that points at a byte of the text, or with no offset at the whole file. It
  // carries Diagnostics unless the source has no name.
  absl::Status ErrorAt(std::optional<size_t> offset, const std::string& message,
                       const std::string& hint = "") const;

  // It refers to this source, which must outlive it.
  CsvFile AsCsv() const;

  std::string name;
  std::string text;
  const FileSource* files = &FileSource::Disk();  // Holds this file, and those that it names.
};

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_INPUT_SOURCE_H_
