// Keeps a command's outputs from replacing its inputs, or each other.

#ifndef MANYRUN_CLIENT_CLI_SYSTEM_OUTPUT_PATHS_H_
#define MANYRUN_CLIENT_CLI_SYSTEM_OUTPUT_PATHS_H_

#include <optional>
#include <span>
#include <string>

#include "absl/status/status.h"

namespace manyrun::client {

struct OutputPath {
  const char* flag;
  std::optional<std::string> path;  // Empty if the flag was not given.
  bool may_be_partial = false;      // Whether it may end up under Output::PartialName instead.
};

// Refuses an output that is the same file as an input or as another output. Files are compared by
// inode, so links and other spellings are caught. Devices and pipes hold nothing that could be
// lost, and may be named any number of times.
absl::Status CheckOutputPaths(std::span<const OutputPath> outputs,
                              std::span<const std::string> inputs);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_CLI_SYSTEM_OUTPUT_PATHS_H_
