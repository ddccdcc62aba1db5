// The commands that start, list, stop and remove a server's experiments.

#include <algorithm>
#include <limits>
#include <utility>

#include "client/cli/commands/command_context.h"
#include "client/cli/commands/commands.h"
#include "client/format/json.h"
#include "client/terminal/experiment_list.h"
#include "client/text/display_text.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

constexpr uint64_t kPageSize = 1000;

absl::StatusOr<v1::ExtendRequest> MakeExtendRequest(const Options& options) {
  SpecFile changes;
  v1::ExperimentSpec& goal = changes.spec;
  goal.mutable_precision();  // --max-replications alone is stored in `precision`.
  goal.mutable_optimize();   // And --budget in `optimize`.
  MANYRUN_RETURN_IF_ERROR(ApplyOverrides(options.overrides, changes));
  v1::ExtendRequest request;
  request.set_id(options.id);
  if (goal.optimize().has_budget()) {
    if (options.overrides.size() > 1)
      return absl::InvalidArgumentError("--budget is a goal by itself; give no other");
    request.set_budget(goal.optimize().budget());
  } else if (goal.has_replications()) {
    request.set_replications(goal.replications());
  } else if (!goal.precision().metrics().empty()) {
    *request.mutable_precision() = goal.precision();
  } else if (goal.precision().has_max_replications()) {
    request.set_max_replications(goal.precision().max_replications());
  }
  return request;
}

}  // namespace

absl::StatusOr<ExitStatus> SubmitCommand(const CommandContext& context) {
  const Options& options = context.options;
  if (!options.id.empty() && !options.file.empty()) {
    return absl::InvalidArgumentError("--id stands in place of FILE; give one of them");
  }
  const std::stop_token interrupt = context.interrupts.first();
  MANYRUN_LET(client, context.Connect());
  const auto submit = [&](const SpecFile& file) -> absl::StatusOr<ExitStatus> {
    MANYRUN_LET(info, client.Submit(file.spec, options.request_id, interrupt));
    context.out.Write(Printable(info.id()) + "\n");
    context.NoteOverridden(file.spec);
    if (info.state() == v1::Result::QUEUED) context.Note(DescribeExperiment(info) + ".");
    return ExitStatus::kDone;
  };
  if (options.id.empty()) return context.WithFile(submit);
  MANYRUN_LET(stored, client.Get(options.id, interrupt, /*spread_limit=*/0));
  return context.WithSpec({.spec = stored.result->provenance().spec()}, submit);
}

absl::StatusOr<ExitStatus> ListCommand(const CommandContext& context) {
  MANYRUN_LET(client, context.Connect());
  const uint64_t limit = context.options.limit.value_or(std::numeric_limits<uint64_t>::max());
  v1::ListResponse all;
  v1::ListRequest request;
  request.set_search(context.options.search);
  do {
    request.set_page_size(std::min(kPageSize, limit - all.experiments_size()));
    MANYRUN_LET(page, client.List(request, context.interrupts.first()));
    all.mutable_experiments()->MergeFrom(page.experiments());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty() && std::cmp_less(all.experiments_size(), limit));

  if (context.options.format == Options::Format::kJson) {
    WriteJson(all, context.out.writer());
  } else {
    context.out.Write(FormatExperimentList(all, context.out_terminal));
  }
  return ExitStatus::kDone;
}

absl::StatusOr<ExitStatus> CancelCommand(const CommandContext& context) {
  MANYRUN_LET(client, context.Connect());
  MANYRUN_LET(info, client.Cancel(context.options.id, context.interrupts.first()));
  context.out.Write(DescribeExperiment(info) + "\n");
  return ExitStatus::kDone;
}

absl::StatusOr<ExitStatus> ExtendCommand(const CommandContext& context) {
  MANYRUN_LET(request, MakeExtendRequest(context.options));
  MANYRUN_LET(client, context.Connect());
  const absl::StatusOr<v1::ExperimentInfo> info =
      client.Extend(request, context.interrupts.first());
  if (!info.ok())
    return AttributeToFlag(context.options.overrides, info.status()).value_or(info.status());
  context.out.Write(DescribeExperiment(*info) + "\n");
  return ExitStatus::kDone;
}

absl::StatusOr<ExitStatus> DeleteCommand(const CommandContext& context) {
  MANYRUN_LET(client, context.Connect());
  MANYRUN_LET(ids, client.DeleteAll(context.options.ids, context.interrupts.first()));
  for (const std::string& id : ids) context.out.Write(Printable(id) + " is deleted\n");
  return ExitStatus::kDone;
}

absl::StatusOr<ExitStatus> HealthCommand(const CommandContext& context) {
  MANYRUN_LET(client, context.Connect());
  MANYRUN_RETURN_IF_ERROR(client.CheckHealth(context.interrupts.first()));
  context.out.Write("serving\n");
  return ExitStatus::kDone;
}

}  // namespace manyrun::client
