// The program's commands: what each is called, what it takes, and the function that does it.

#ifndef MANYRUN_CLIENT_CLI_COMMANDS_H_
#define MANYRUN_CLIENT_CLI_COMMANDS_H_

#include <span>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/context.h"
#include "client/cli/exit_status.h"
#include "client/cli/flags.h"

namespace manyrun::client {

// A command prints its results, and an experiment's failure. Its caller prints other errors.
using CommandFunction = absl::StatusOr<ExitStatus>(const CommandContext& context);

CommandFunction RunCommand, WatchCommand, ResultsCommand;  // result_commands.cc
CommandFunction SubmitCommand, ListCommand, CancelCommand, ExtendCommand, DeleteCommand,
    HealthCommand;                              // remote_commands.cc
CommandFunction SpecCommand, ReportCommand;     // convert_commands.cc
CommandFunction BackupCommand, RestoreCommand;  // backup_commands.cc
CommandFunction InitCommand, CheckCommand, TraceCommand, ServeCommand;

// The word, or words, that may follow a command.
struct Operand {
  const char* name;
  const char* help;
  std::variant<std::string Options::*, std::vector<std::string> Options::*> target;
  const char* example;  // Null if it may be left out.
};

struct Command {
  const char* group;
  const char* name;
  const char* summary;
  const Operand* operand;  // May be null.
  std::vector<FlagSet (*)(Options&)> flag_sets;
  CommandFunction* execute;
  const char* examples;
};

std::span<const Command> Commands();

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_CLI_COMMANDS_H_
