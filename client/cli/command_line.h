// Parses the command line, with CLI11, and reads the environment variables that stand for flags.

#ifndef MANYRUN_CLIENT_CLI_COMMAND_LINE_H_
#define MANYRUN_CLIENT_CLI_COMMAND_LINE_H_

#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "client/cli/command_table.h"
#include "client/cli/flags/options.h"

namespace manyrun::client {

struct CommandLine {
  const Command* command = nullptr;  // Null for --help and --version.
  std::string text;                  // What to print if there is no command.
  Options options;
};

// `arguments` leaves out the program's name. Bad usage gives INVALID_ARGUMENT, with a hint.
absl::StatusOr<CommandLine> ParseCommandLine(std::span<const std::string> arguments);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_CLI_COMMAND_LINE_H_
