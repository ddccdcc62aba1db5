#ifndef MANYRUN_CLIENT_CLI_SYSTEM_EXIT_STATUS_H_
#define MANYRUN_CLIENT_CLI_SYSTEM_EXIT_STATUS_H_

namespace manyrun::client {

enum class ExitStatus {
  kDone = 0,
  kModelFailed = 1,
  kBadInput = 2,  // Also bad usage, or an output that cannot be written.
  kServerFailed = 3,
  kInterrupted = 130,
  kClosedPipe = 141,  // As a shell reports SIGPIPE.
};

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_CLI_SYSTEM_EXIT_STATUS_H_
