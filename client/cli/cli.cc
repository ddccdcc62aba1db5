#include "client/cli/cli.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "client/cli/command_line.h"
#include "client/cli/commands/command_context.h"
#include "client/cli/system/interrupts.h"
#include "client/cli/system/output.h"
#include "client/cli/system/process_limits.h"
#include "client/terminal/error_text.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

ExitStatus ExitStatusOf(const absl::Status& error, bool is_embedded) {
  switch (error.code()) {
    case absl::StatusCode::kCancelled:
      return ExitStatus::kInterrupted;
    case absl::StatusCode::kInvalidArgument:
    case absl::StatusCode::kNotFound:
    case absl::StatusCode::kAlreadyExists:
      return ExitStatus::kBadInput;
    case absl::StatusCode::kResourceExhausted:
      return is_embedded ? ExitStatus::kBadInput : ExitStatus::kServerFailed;
    default:
      return ExitStatus::kServerFailed;
  }
}

ExitStatus ReportError(const absl::Status& error, bool is_embedded) {
  if (IsClosedPipe(error)) return ExitStatus::kClosedPipe;
  const std::string message = absl::IsCancelled(error)
                                  ? "manyrun: interrupted\n"
                                  : FormatError(error, Terminal::Of(STDERR_FILENO));
  std::fputs(message.c_str(), stderr);
  return ExitStatusOf(error, is_embedded);
}

absl::StatusOr<ExitStatus> Execute(std::span<const std::string> arguments,
                                   const StartService& start,
                                   const BackupFunctions& backup_functions,
                                   const Interrupts& interrupts, Output& out) {
  MANYRUN_LET(line, ParseCommandLine(arguments));
  if (line.command == nullptr) {
    out.Write(line.text);
    return ExitStatus::kDone;
  }
  // Every error that gRPC would log also comes back as a status, which we report more clearly.
  setenv("GRPC_VERBOSITY", "NONE", /*overwrite=*/0);
  return line.command->execute({line.options, start, backup_functions, interrupts, out,
                                Terminal::Of(STDOUT_FILENO), Terminal::Of(STDERR_FILENO)});
}

}  // namespace

ExitStatus RunCommandLine(std::span<const std::string> arguments, const StartService& start,
                          const BackupFunctions& backup_functions) {
  if (const absl::Status status = AdaptToProcessLimits(); !status.ok()) {
    return ReportError(status, /*is_embedded=*/false);
  }
  const Interrupts interrupts;
  const std::unique_ptr<Output> out = Output::Standard();
  bool is_embedded = false;
  const StartService embed = [&](const ServiceOptions& options) {
    is_embedded = true;
    return start(options);
  };
  const absl::StatusOr<ExitStatus> status =
      Execute(arguments, embed, backup_functions, interrupts, *out);
  absl::Status error = status.status();
  error.Update(out->Commit());
  return error.ok() ? *status : ReportError(error, is_embedded);
}

}  // namespace manyrun::client
