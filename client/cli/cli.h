// The `manyrun` program, except for the embedded server, which main.cc supplies.

#ifndef MANYRUN_CLIENT_CLI_CLI_H_
#define MANYRUN_CLIENT_CLI_CLI_H_

#include <span>
#include <string>

#include "client/cli/commands/local_service.h"
#include "client/cli/system/exit_status.h"

namespace manyrun::client {

// Takes over SIGINT, SIGTERM, SIGPIPE and SIGXFSZ, so call it before starting any thread.
ExitStatus RunCommandLine(std::span<const std::string> arguments, const StartService& start,
                          const BackupFunctions& backup_functions);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_CLI_CLI_H_
