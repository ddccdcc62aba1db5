#include "client/cli/commands/command_context.h"

#include <cstdio>
#include <utility>

#include "client/cli/commands/function_link.h"
#include "client/input/file_diagnostics.h"
#include "client/terminal/error_text.h"
#include "proto/overridden.h"
#include "proto/status_macros.h"

namespace manyrun::client {

void CommandContext::PrintToStderr(const std::string& text) const {
  out.Flush();
  std::fputs(text.c_str(), stderr);
}

void CommandContext::Note(const std::string& text) const {
  PrintToStderr(FormatNote(text, error_terminal));
}

void CommandContext::NoteOverridden(const v1::ExperimentSpec& spec) const {
  v1::Result notes;
  AddOverriddenNote(spec, notes);
  PrintToStderr(FormatNotes(notes, error_terminal));
}

absl::StatusOr<Client> CommandContext::Connect() const {
  if (!options.service.plugins.empty()) {
    return absl::InvalidArgumentError(
        "--plugin cannot load code into a server; give it to 'manyrun serve'");
  }
  if (options.service.threads != 0) Note("--threads has no effect on a server.");
  if (options.service.max_memory_mb) Note("--max-memory-mb has no effect on a server.");
  return Client::Connect(options.connection);
}

absl::StatusOr<Client> CommandContext::ConnectOrEmbed() const {
  if (names_server()) return Connect();
  MANYRUN_LET(service, start_service(options.service));
  return Client(service.channel);
}

absl::StatusOr<ExitStatus> CommandContext::WithFile(const SpecUser& use) const {
  if (NamesFunction(options.file)) {
    return absl::InvalidArgumentError(
        "'" + options.file +
        "' names a Python function. Only 'manyrun run' takes one, and only as the command that "
        "comes with the Python package; this program never runs Python");
  }
  MANYRUN_LET(file, SpecFile::Load(options.file));
  return WithSpec(std::move(file), use);
}

absl::StatusOr<ExitStatus> CommandContext::WithSpec(SpecFile file, const SpecUser& use) const {
  MANYRUN_RETURN_IF_ERROR(ApplyOverrides(options.overrides, file));
  absl::StatusOr<ExitStatus> status = use(file);
  if (status.ok() || Diagnostics::Of(status.status())) return status;
  return AttributeToFlag(options.overrides, status.status()).value_or(file.Locate(status.status()));
}

absl::StatusOr<ExitStatus> CommandContext::WithFileOrId(const Replay& replay) const {
  if (options.id.empty()) {
    return WithFile([&](const SpecFile& file) -> absl::StatusOr<ExitStatus> {
      MANYRUN_LET(client, ConnectOrEmbed());
      NoteOverridden(file.spec);
      return replay(client, file.spec);
    });
  }
  if (!options.file.empty() || !options.overrides.empty()) {
    return absl::InvalidArgumentError(
        "--id replays an experiment as it is stored, so it takes no FILE and no flag to change it");
  }
  MANYRUN_LET(client, Connect());
  MANYRUN_LET(stored, client.Get(options.id, interrupts.first(), /*spread_limit=*/0));
  return replay(client, stored.result->provenance().spec());
}

ExitStatus CommandContext::ReportFailure(const v1::Failure& failure,
                                         const v1::ExperimentSpec& spec) const {
  PrintToStderr(FormatFailure(failure, ModelName(spec), "", error_terminal));
  return ExitStatus::kModelFailed;
}

std::string CommandContext::CommandLine(const std::string& words) const {
  std::string line = "manyrun " + words;
  for (const std::string& flag : options.connection_flags) line += " " + flag;
  return line;
}

std::string ModelName(const v1::ExperimentSpec& spec) {
  if (!spec.model_name().empty()) return spec.model_name();
  return spec.native().empty() ? "model" : spec.native();
}

}  // namespace manyrun::client
