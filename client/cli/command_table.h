// The program's commands: what each is called, what it takes, and the function that does it.

#ifndef MANYRUN_CLIENT_CLI_COMMAND_TABLE_H_
#define MANYRUN_CLIENT_CLI_COMMAND_TABLE_H_

#include <span>
#include <string>
#include <variant>
#include <vector>

#include "client/cli/commands/commands.h"
#include "client/cli/flags/flags.h"
#include "client/cli/flags/options.h"

namespace manyrun::client {

// A command's positional argument.
struct Operand {
  const char* name;
  const char* help;
  std::variant<std::string Options::*, std::vector<std::string> Options::*> target;
  const char* example;  // Null if the argument is optional.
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

#endif  // MANYRUN_CLIENT_CLI_COMMAND_TABLE_H_
