#include <string>

#include "client/cli/commands/command_context.h"
#include "client/cli/commands/commands.h"
#include "client/format/csv_writers.h"
#include "client/rpc/stored_log.h"
#include "common/text/utf8.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

absl::StatusOr<ExitStatus> PrintLog(const CommandContext& context, const Client& client,
                                    const v1::LogRequest& request, const v1::ExperimentSpec& spec) {
  v1::LogHeader header;
  const auto on_header = [&](const v1::LogHeader& received) {
    if (received.columns().empty()) return absl::DataLossError("the log has no columns");
    header = received;
    context.out.Write(LogHeadings(header));
    return context.out.status();
  };
  std::string rows;
  const auto on_batch = [&](const v1::LogBatch& batch) {
    if (header.columns().empty()) return absl::DataLossError("the log has no header");
    rows.clear();
    AppendLogRows(header, batch, rows);
    context.out.Write(rows);
    context.out.Flush();
    return context.out.status();
  };
  MANYRUN_LET(end, client.Log(request, on_header, on_batch, context.interrupts.first()));
  return context.ReportReplay(end, spec);
}

}  // namespace

absl::StatusOr<ExitStatus> LogCommand(const CommandContext& context) {
  const Options& options = context.options;
  v1::LogRequest request;
  request.set_name(options.log.name);
  request.set_scenario(options.log.scenario);
  if (options.log.replications) {
    request.mutable_replications()->set_first(options.log.replications->first);
    request.mutable_replications()->set_last(options.log.replications->second);
  }
  if (options.id.empty()) {
    return context.WithFile([&](const SpecFile& file) -> absl::StatusOr<ExitStatus> {
      MANYRUN_LET(client, context.ConnectOrEmbed());
      context.NoteOverridden(file.spec);
      *request.mutable_spec() = file.spec;
      return PrintLog(context, client, request, file.spec);
    });
  }
  if (!options.log.name.empty() || !options.overrides.empty()) {
    return absl::InvalidArgumentError(
        "--id replays an experiment as it is stored, so it takes no FILE and no flag to change it");
  }
  // With no FILE, the first operand is the NAME.
  if (ValidUtf8Bytes(options.file) < options.file.size()) {
    return absl::InvalidArgumentError("NAME: this is not UTF-8 text");
  }
  request.set_name(options.file);
  request.set_id(options.id);
  MANYRUN_LET(client, context.Connect());
  MANYRUN_LET(stored, client.Get(options.id, context.interrupts.first(), /*spread_limit=*/0));
  SelectStoredReplications(*stored.result, request);
  return PrintLog(context, client, request, stored.result->provenance().spec());
}

}  // namespace manyrun::client
