// What every command works with.

#ifndef MANYRUN_CLIENT_CLI_COMMANDS_COMMAND_CONTEXT_H_
#define MANYRUN_CLIENT_CLI_COMMANDS_COMMAND_CONTEXT_H_

#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "client/cli/commands/local_service.h"
#include "client/cli/flags/options.h"
#include "client/cli/system/exit_status.h"
#include "client/cli/system/interrupts.h"
#include "client/cli/system/output.h"
#include "client/client.h"
#include "client/spec/spec_file.h"
#include "client/terminal/terminal.h"

namespace manyrun::client {

struct CommandContext {
  // Prints on standard error, after what has been written to standard output.
  void Tell(const std::string& text) const;
  void Note(const std::string& text) const;
  // Says what overrides took out of the spec, for a command that has no result to say it.
  void NoteOverridden(const v1::ExperimentSpec& spec) const;

  // Whether a command that can run here has been told to use a server.
  bool names_server() const { return !options.connection.address.empty(); }
  // A client of the named server, or else of the one that holds the data folder.
  absl::StatusOr<Client> Connect() const;
  // A client of the named server, or else of a service in this process.
  absl::StatusOr<Client> ConnectOrEmbed() const;

  using SpecUser = std::function<absl::StatusOr<ExitStatus>(const SpecFile&)>;
  // Gives `use` the spec with the flags applied. If the server complains of it, the error names the
  // flag, or the line of the file.
  absl::StatusOr<ExitStatus> WithSpec(SpecFile file, const SpecUser& use) const;
  // The same, for the command's FILE.
  absl::StatusOr<ExitStatus> WithFile(const SpecUser& use) const;

  // "manyrun watch 3f9a --server big:50051", for `words` of "watch 3f9a".
  std::string CommandLine(const std::string& words) const;

  const Options& options;
  const StartService& start_service;
  const FolderTools& folder_tools;
  const Interrupts& interrupts;
  Output& out;
  Terminal out_terminal;
  Terminal error_terminal;
};

// What diagnostics call the model.
std::string ModelName(const v1::ExperimentSpec& spec);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_CLI_COMMANDS_COMMAND_CONTEXT_H_
