// The function that carries out each command. client/cli/command_table.cc gives them their names,
// flags and help.

#ifndef MANYRUN_CLIENT_CLI_COMMANDS_COMMANDS_H_
#define MANYRUN_CLIENT_CLI_COMMANDS_COMMANDS_H_

#include "absl/status/statusor.h"
#include "client/cli/system/exit_status.h"

namespace manyrun::client {

struct CommandContext;

// A command prints its results, and an experiment's failure. Its caller prints other errors.
using CommandFunction = absl::StatusOr<ExitStatus>(const CommandContext& context);

CommandFunction RunCommand, WatchCommand, ResultsCommand;  // result_commands.cc
CommandFunction SubmitCommand, ListCommand, CancelCommand, ExtendCommand, DeleteCommand,
    HealthCommand;                              // remote_commands.cc
CommandFunction SpecCommand, ReportCommand;     // convert_commands.cc
CommandFunction BackupCommand, RestoreCommand;  // backup_commands.cc
CommandFunction TokenCommand;                   // token_command.cc
CommandFunction InitCommand, CheckCommand, TraceCommand, LogCommand, ProfileCommand, FitCommand,
    ServeCommand, UiCommand;

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_CLI_COMMANDS_COMMANDS_H_
