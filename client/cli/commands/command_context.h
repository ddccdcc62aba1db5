// The options, streams and connections that are passed to every command.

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
  void PrintToStderr(const std::string& text) const;
  void Note(const std::string& text) const;
  // Prints a note that lists the settings that flags removed from the spec. It is for commands that
  // have no result, whose notes would say this.
  void NoteOverridden(const v1::ExperimentSpec& spec) const;

  // Whether --server or $MANYRUN_SERVER gave an address.
  bool names_server() const { return !options.connection.address.empty(); }
  // A client of the named server, or else of the one that holds the data folder.
  absl::StatusOr<Client> Connect() const;
  // A client of the named server, or else of a service in this process.
  absl::StatusOr<Client> ConnectOrEmbed() const;

  using SpecUser = std::function<absl::StatusOr<ExitStatus>(const SpecFile&)>;
  // Calls `use` with the spec after the flags have been applied. If the server rejects a field, the
  // error names the flag or the line of the file that set it.
  absl::StatusOr<ExitStatus> WithSpec(SpecFile file, const SpecUser& use) const;
  // Loads the command's FILE, and passes it to WithSpec.
  absl::StatusOr<ExitStatus> WithFile(const SpecUser& use) const;
  // For a command that replays either FILE or the stored experiment that --id names.
  using Replay =
      std::function<absl::StatusOr<ExitStatus>(const Client&, const v1::ExperimentSpec&)>;
  absl::StatusOr<ExitStatus> WithFileOrId(const Replay& replay) const;
  // Prints the failure, if the last reply of a replay has one.
  template <typename End>
  ExitStatus ReportReplay(const End& end, const v1::ExperimentSpec& spec) const {
    return end.has_failure() ? ReportFailure(end.failure(), spec) : ExitStatus::kDone;
  }
  ExitStatus ReportFailure(const v1::Failure& failure, const v1::ExperimentSpec& spec) const;

  // A command to suggest to the user, with this command's connection flags: "watch 3f9a" gives
  // "manyrun watch 3f9a --server big:50051".
  std::string CommandLine(const std::string& words) const;

  const Options& options;
  const StartService& start_service;
  const BackupFunctions& backup_functions;
  const Interrupts& interrupts;
  Output& out;
  Terminal out_terminal;
  Terminal error_terminal;
};

// The file name to show in the model's diagnostics.
std::string ModelName(const v1::ExperimentSpec& spec);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_CLI_COMMANDS_COMMAND_CONTEXT_H_
