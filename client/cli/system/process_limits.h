#ifndef MANYRUN_CLIENT_CLI_SYSTEM_PROCESS_LIMITS_H_
#define MANYRUN_CLIENT_CLI_SYSTEM_PROCESS_LIMITS_H_

#include "absl/status/status.h"

namespace manyrun::client {

// Fits the process to `ulimit -v`, which batch systems set, or refuses limits on memory or threads
// that are too low to start in. From then on, a thread that cannot be started ends the process with
// a message that says so. Call it before starting any.
absl::Status AdaptToProcessLimits();

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_CLI_SYSTEM_PROCESS_LIMITS_H_
