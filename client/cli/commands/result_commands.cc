// The commands that print an experiment's results: run, watch and results.

#include <fmt/core.h>

#include <chrono>
#include <string_view>

#include "client/cli/commands/command_context.h"
#include "client/cli/commands/commands.h"
#include "client/cli/commands/function_link.h"
#include "client/cli/commands/presenter.h"
#include "client/format/heading.h"
#include "client/format/metric_patterns.h"
#include "client/terminal/experiment_list.h"
#include "client/text/display_text.h"
#include "client/text/number_format.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

// How long an interrupted command retries a lost server before it exits anyway.
constexpr std::chrono::seconds kRetryTimeAfterInterrupt(2);

std::string TraceOfFile(const Options& options, const v1::Result& result) {
  std::string words =
      "trace " + ShellQuote(options.file.starts_with('-') ? "./" + options.file : options.file);
  // Pass on the warm-up that was chosen, so that the trace need not repeat the pilot replications.
  const bool chose_warmup =
      result.provenance().spec().warmup().has_string_value() && result.has_warmup();
  for (const Override& override : options.overrides) {
    if (chose_warmup && std::string_view(override.flag->field) == "warmup") continue;
    words += " " + AsTyped(override);
  }
  if (chose_warmup) words += " --warmup " + Exact(result.warmup());
  for (const std::string& plugin : options.service.plugins) {
    words += " --plugin " + ShellQuote(plugin);
  }
  return words;
}

std::string TraceOfId(const std::string& id) { return "trace --id " + ShellQuote(id); }

bool HasEnded(const v1::Result& result) {
  return result.state() != v1::Result::RUNNING && result.state() != v1::Result::QUEUED;
}

void SayStillRunning(const CommandContext& context, const std::string& id) {
  context.PrintToStderr(
      fmt::format("The experiment is left on the server. To follow it, or stop it:\n"
                  "  {}\n  {}\n",
                  context.CommandLine("watch " + ShellQuote(id)),
                  context.CommandLine("cancel " + ShellQuote(id))));
}

// Presents an experiment that the command has waited for, and chooses the exit status.
absl::StatusOr<ExitStatus> PresentFinalResult(const CommandContext& context, Presenter& presenter,
                                              const ResultPointer& result,
                                              const std::string& trace_words) {
  MANYRUN_RETURN_IF_ERROR(presenter.Present(*result, trace_words));
  if (result->state() == v1::Result::DONE) return ExitStatus::kDone;
  if (result->state() == v1::Result::FAILED) return ExitStatus::kModelFailed;
  context.PrintToStderr(fmt::format("manyrun: {}, so these results are partial\n",
                                    context.interrupts.first().stop_requested()
                                        ? "interrupted"
                                        : "the experiment was cancelled"));
  return ExitStatus::kInterrupted;
}

// Watches an experiment to its end. If interrupted, returns the result so far. It first cancels the
// experiment if this command started it (`owns`) and the signal was Ctrl-C. SIGTERM does not
// cancel, since it may only mean that the client's machine is shutting down.
absl::StatusOr<ResultPointer> Follow(const CommandContext& context, const Client& client,
                                     Presenter& presenter, const std::string& id, bool owns) {
  const std::stop_token interrupt = context.interrupts.first();
  absl::StatusOr<ResultPointer> result = client.Watch(id, presenter.Callbacks(), interrupt);
  presenter.EraseProgress();
  if (!absl::IsCancelled(result.status())) return result;
  const Client brief_client = client.WithPatience(kRetryTimeAfterInterrupt);
  if (owns && context.interrupts.was_keyboard()) {
    MANYRUN_RETURN_IF_ERROR(brief_client.Cancel(id).status());
    return brief_client.Watch(id, presenter.Callbacks(), {}, presenter.cursor());
  }
  absl::StatusOr<StoredExperiment> stored = brief_client.Get(id, {}, presenter.spread_limit());
  if (!stored.ok()) return result;
  // If the experiment has just ended, watch it again to read its last rows.
  if (!HasEnded(*stored->result)) return std::move(stored->result);
  return brief_client.Watch(id, presenter.Callbacks(), {}, presenter.cursor());
}

absl::StatusOr<ExitStatus> RunSubmitted(const CommandContext& context, const Client& client,
                                        Presenter& presenter, const std::string& id) {
  absl::StatusOr<ResultPointer> result = Follow(context, client, presenter, id, /*owns=*/true);
  if (presenter.has_bad_metric_pattern()) {
    client.Delete(id).IgnoreError();  // A bad command line must leave no experiment behind.
    return result.status();
  }
  if (!result.ok()) {
    if (!absl::IsNotFound(result.status())) SayStillRunning(context, id);
    return result.status();
  }
  absl::StatusOr<ExitStatus> status =
      PresentFinalResult(context, presenter, *result, TraceOfFile(context.options, **result));
  if (!HasEnded(**result)) SayStillRunning(context, id);
  if ((*result)->state() == v1::Result::FAILED && HasReplications(**result)) {
    context.PrintToStderr(fmt::format("To see the replications that came before:\n  {}\n",
                                      context.CommandLine("results " + ShellQuote(id))));
  }
  return status;
}

absl::Status CheckHasRows(const Options& options, const v1::ExperimentSpec& spec) {
  if (!spec.has_optimize() || !options.runs) return absl::OkStatus();
  return absl::InvalidArgumentError(
      "--runs: a search keeps no rows; run its winner by itself, with --set");
}

absl::StatusOr<ExitStatus> RunFunction(const CommandContext& context, const FunctionLink& link) {
  const std::string& name = context.options.file;
  SpecFile bare{.files_read = {name.substr(0, name.rfind(':'))}, .is_bare_model = true};
  bare.spec.set_model_name(name);
  return context.WithSpec(std::move(bare), [&](const SpecFile& file) -> absl::StatusOr<ExitStatus> {
    MANYRUN_RETURN_IF_ERROR(CheckHasRows(context.options, file.spec));
    MANYRUN_LET(presenter, Presenter::Open(context, file.files_read));
    MANYRUN_LET(client, context.Connect());
    const absl::StatusOr<v1::ExperimentSpec> spec = link.Describe(file.spec);
    if (!spec.ok() && spec.status().message().empty()) return ExitStatus::kModelFailed;
    MANYRUN_RETURN_IF_ERROR(spec.status());
    RunCallbacks callbacks = presenter->Callbacks();
    callbacks.on_header = [&link, begin = callbacks.on_header](const v1::Header& header) {
      const absl::Status status = begin(header);
      return status.ok() ? link.Send(header.id()) : status;
    };
    MANYRUN_LET(result, client.Run(*spec, callbacks, context.interrupts.first()));
    absl::StatusOr<ExitStatus> status = PresentFinalResult(context, *presenter, result, "");
    if (result->has_failure())
      MANYRUN_RETURN_IF_ERROR(link.Send(result->failure().SerializeAsString()));
    return status;
  });
}

}  // namespace

absl::StatusOr<ExitStatus> RunCommand(const CommandContext& context) {
  if (const auto link = FunctionLink::Inherited(); link && NamesFunction(context.options.file))
    return RunFunction(context, *link);
  return context.WithFile([&](const SpecFile& file) -> absl::StatusOr<ExitStatus> {
    MANYRUN_RETURN_IF_ERROR(CheckHasRows(context.options, file.spec));
    MANYRUN_LET(presenter, Presenter::Open(context, file.files_read));
    MANYRUN_LET(client, context.ConnectOrEmbed());
    const std::stop_token interrupt = context.interrupts.first();
    if (context.names_server()) {
      const absl::StatusOr<v1::ExperimentInfo> info = client.Submit(file.spec, "", interrupt);
      if (info.ok()) return RunSubmitted(context, client, *presenter, info->id());
      // A server without a store refuses Submit, but still accepts Run.
      if (!absl::IsFailedPrecondition(info.status())) return info.status();
    }
    MANYRUN_LET(result, client.Run(file.spec, presenter->Callbacks(), interrupt));
    return PresentFinalResult(context, *presenter, result, TraceOfFile(context.options, *result));
  });
}

absl::StatusOr<ExitStatus> WatchCommand(const CommandContext& context) {
  const std::string& id = context.options.id;
  MANYRUN_LET(presenter, Presenter::Open(context));
  presenter->ShowFiguresOfFailure();
  MANYRUN_LET(client, context.Connect());
  MANYRUN_LET(result, Follow(context, client, *presenter, id, /*owns=*/false));
  absl::StatusOr<ExitStatus> status =
      PresentFinalResult(context, *presenter, result, TraceOfId(id));
  if (!HasEnded(*result)) SayStillRunning(context, id);
  return status;
}

absl::StatusOr<ExitStatus> ResultsCommand(const CommandContext& context) {
  const std::stop_token interrupt = context.interrupts.first();
  MANYRUN_LET(presenter, Presenter::Open(context));
  presenter->ShowFiguresOfFailure();
  MANYRUN_LET(client, context.Connect());
  const uint32_t revision = context.options.revision;
  MANYRUN_LET(stored,
              client.Get(context.options.id, interrupt, presenter->spread_limit(), revision));
  auto& [info, result] = stored;
  MANYRUN_RETURN_IF_ERROR(CheckPatterns(context.options.metrics, *result));
  if (context.options.runs) {
    if (!HasEnded(*result)) {
      return absl::InvalidArgumentError(
          fmt::format("--runs: {}; 'manyrun watch' waits for the rest", DescribeExperiment(info)));
    }
    // Use the result that comes with the rows, as someone may have extended the experiment since
    // Get.
    MANYRUN_LET(of_rows,
                client.Watch(info.id(), presenter->Callbacks(), interrupt, /*cursor=*/0, revision));
    result = std::move(of_rows);
  }
  const bool has_failed = result->state() == v1::Result::FAILED;
  const bool replaces_anyway = !has_failed || HasReplications(*result);
  MANYRUN_RETURN_IF_ERROR(presenter->Present(*result, TraceOfId(info.id()), replaces_anyway));
  if (has_failed) return ExitStatus::kModelFailed;
  if (result->state() != v1::Result::DONE) {
    context.Note("these results are partial: " + DescribeExperiment(info) + ".");
  }
  return ExitStatus::kDone;
}

}  // namespace manyrun::client
