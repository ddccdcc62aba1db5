// Errors that have a place in a file. They travel as the payload of an absl::Status, so code that
// only passes errors on need not know of them.

#ifndef MANYRUN_CLIENT_INPUT_FILE_DIAGNOSTICS_H_
#define MANYRUN_CLIENT_INPUT_FILE_DIAGNOSTICS_H_

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "manyrun/v1/service.pb.h"

namespace manyrun::client {

// The errors in one file.
struct Diagnostics {
  // An INVALID_ARGUMENT whose message gives the first diagnostic, and which carries them all.
  absl::Status ToStatus() const;
  static std::optional<Diagnostics> Of(const absl::Status& status);

  std::string file;
  v1::Rejection list;
};

// "clinic.sim:12:9", or as much of that as is known. A span in a module names its own file.
std::string FormatLocation(std::string_view file, const v1::SourceSpan& span);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_INPUT_FILE_DIAGNOSTICS_H_
