#include <optional>

#include "client/cli/commands/command_context.h"
#include "client/cli/commands/commands.h"
#include "client/format/json.h"
#include "client/terminal/profile_table.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

absl::StatusOr<ExitStatus> PrintProfile(const CommandContext& context, const Client& client,
                                        const v1::ExperimentSpec& spec) {
  const Options& options = context.options;
  v1::ProfileRequest request;
  request.set_id(options.id);
  if (options.id.empty()) *request.mutable_spec() = spec;
  request.set_scenario(options.log.scenario);
  if (options.log.replications) {
    request.mutable_replications()->set_first(options.log.replications->first);
    request.mutable_replications()->set_last(options.log.replications->second);
  }
  std::optional<v1::WorkProfile> snapshot;
  const auto on_snapshot = [&](const v1::WorkProfile& so_far) {
    snapshot = so_far;
    return absl::OkStatus();
  };
  const absl::StatusOr<v1::WorkProfile> whole =
      client.Profile(request, on_snapshot, context.interrupts.first());
  if (absl::IsUnimplemented(whole.status()))
    return absl::UnimplementedError("the server is too old to profile; leave out --server");
  if (!whole.ok() && !(snapshot && context.interrupts.first().stop_requested()))
    return whole.status();

  const v1::WorkProfile& profile = whole.ok() ? *whole : *snapshot;
  if (options.format == Options::Format::kJson) {
    WriteJson(profile, context.out.writer());
  } else {
    context.out.Write(FormatProfile(profile, ModelName(spec), options.all, context.out_terminal));
  }
  if (whole.ok()) return context.ReportReplay(profile, spec);
  context.Note("interrupted, so this is the work up to then");
  return ExitStatus::kInterrupted;
}

}  // namespace

absl::StatusOr<ExitStatus> ProfileCommand(const CommandContext& context) {
  return context.WithFileOrId([&](const Client& client, const v1::ExperimentSpec& spec) {
    return PrintProfile(context, client, spec);
  });
}

}  // namespace manyrun::client
