// The files that people write, and errors that point into them.

#ifndef MANYRUN_CLIENT_INPUT_SOURCE_H_
#define MANYRUN_CLIENT_INPUT_SOURCE_H_

#include <cstddef>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace manyrun::client {

// The most that a server takes in one request, and so in any file.
inline constexpr size_t kMaxRequestBytes = size_t{64} << 20;

// UTF-8 text with no byte-order mark, whose lines end with "\n".
struct Source {
  static absl::StatusOr<Source> Read(const std::string& path);
  // The same, but bytes that are not UTF-8 stay, for a file of which only some parts matter.
  static absl::StatusOr<Source> ReadUnchecked(const std::string& path, size_t max_bytes);

  // Where a file that this one names is.
  std::string PathOf(const std::string& file) const;

  // An INVALID_ARGUMENT that points at a byte of the text, or with no offset at the whole file. It
  // carries Diagnostics unless the source has no name.
  absl::Status ErrorAt(std::optional<size_t> offset, const std::string& message,
                       const std::string& hint = "") const;

  std::string name;
  std::string text;
};

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_INPUT_SOURCE_H_
