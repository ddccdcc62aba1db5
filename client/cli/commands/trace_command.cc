#include <fmt/core.h>

#include <limits>
#include <memory>
#include <optional>
#include <vector>

#include "absl/strings/numbers.h"
#include "client/cli/commands/command_context.h"
#include "client/cli/commands/commands.h"
#include "client/replay/replay.h"
#include "client/terminal/trace_writer.h"
#include "client/text/number_format.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

// One value of --process: "patient", "patient#17" or "17".
struct ProcessChoice {
  explicit ProcessChoice(const std::string& text) : text(text), function(text) {
    const size_t mark = text.find('#');
    if (uint64_t parsed = 0; absl::SimpleAtoi(text.substr(mark + 1), &parsed)) {
      number = parsed;
      function.resize(mark == std::string::npos ? 0 : mark);
    }
  }

  bool Matches(const v1::TraceEvent& event) const {
    return event.kind() != v1::TraceEvent::GAUGE && (!number || event.process() == *number) &&
           ((number && function.empty()) || event.function() == function);
  }

  std::string text;
  std::string function;
  std::optional<uint64_t> number;
};

v1::TraceRequest MakeTraceRequest(const Options& options,
                                  const std::vector<ProcessChoice>& choices) {
  v1::TraceRequest request;
  request.set_id(options.id);
  request.set_without_words(true);
  request.set_scenario(options.trace.scenario);
  request.set_replication(options.trace.replication);
  if (options.trace.from) request.set_from_time(*options.trace.from);
  if (options.trace.to) request.set_to_time(*options.trace.to);
  request.set_gauges(options.format == Options::Format::kChrome);
  for (const ProcessChoice& choice : choices) {
    choice.number ? request.add_processes(*choice.number) : request.add_functions(choice.function);
  }
  return request;
}

std::unique_ptr<TraceWriter> NewWriter(const CommandContext& context) {
  switch (context.options.format) {
    case Options::Format::kJson:
      return NewJsonTraceWriter();
    case Options::Format::kChrome:
      return NewChromeTraceWriter(
          context.options.trace.to.value_or(std::numeric_limits<double>::max()));
    default:
      return NewTextTraceWriter(context.out_terminal);
  }
}

absl::StatusOr<ExitStatus> Animate(const CommandContext& context, const Client& client,
                                   const v1::TraceRequest& request,
                                   const v1::ExperimentSpec& spec) {
  MANYRUN_LET(page, MakeReplayPage(client, request, spec, context.interrupts.first()));
  context.out.Write(page.html);
  if (page.cut_at) {
    context.Note(
        fmt::format("the replay stops at time {}, as one file can hold no more; "
                    "choose another range with --from and --to",
                    Significant(*page.cut_at, 6)));
  }
  return context.ReportReplay(page.end, spec);
}

absl::StatusOr<ExitStatus> Replay(const CommandContext& context, const Client& client,
                                  const v1::ExperimentSpec& spec) {
  const TraceOptions& options = context.options.trace;
  std::vector<ProcessChoice> unseen(options.processes.begin(), options.processes.end());
  v1::TraceRequest request = MakeTraceRequest(context.options, unseen);
  if (request.id().empty()) *request.mutable_spec() = spec;
  if (context.options.format == Options::Format::kHtml)
    return Animate(context, client, request, spec);

  const std::unique_ptr<TraceWriter> writer = NewWriter(context);
  bool has_begun = false;
  const auto on_batch = [&](const v1::TraceBatch& batch) {
    has_begun = true;
    for (const v1::TraceEvent& event : batch.events()) {
      std::erase_if(unseen, [&](const ProcessChoice& choice) { return choice.Matches(event); });
    }
    context.out.Write(writer->Add(batch));
    context.out.Flush();
    return context.out.status();
  };
  absl::StatusOr<v1::TraceEnd> end = client.Trace(request, on_batch, context.interrupts.first());
  if (end.ok() && !end->has_failure() && !unseen.empty()) {
    end = absl::InvalidArgumentError(
        fmt::format("--process: no process '{}' does anything in this replication{}",
                    unseen.front().text, options.from || options.to ? " at those times" : ""));
  }
  if (end.ok() || has_begun) context.out.Write(writer->Finish(end.ok() ? &*end : nullptr));
  if (!end.ok()) return end.status();
  return context.ReportReplay(*end, spec);
}

}  // namespace

absl::StatusOr<ExitStatus> TraceCommand(const CommandContext& context) {
  const Options& options = context.options;
  if (options.trace.from && options.trace.to && *options.trace.from > *options.trace.to) {
    return absl::InvalidArgumentError("--from is later than --to");
  }
  if (options.format == Options::Format::kHtml && !options.trace.processes.empty()) {
    return absl::InvalidArgumentError(
        "--format html shows every process, so it takes no --process; click on one in the page");
  }
  return context.WithFileOrId([&](const Client& client, const v1::ExperimentSpec& spec) {
    return Replay(context, client, spec);
  });
}

}  // namespace manyrun::client
