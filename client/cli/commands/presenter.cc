#include "client/cli/commands/presenter.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "client/cli/system/output_paths.h"
#include "client/format/heading.h"
#include "client/format/metric_patterns.h"
#include "client/report/report.h"
#include "client/rpc/live_server.h"
#include "client/terminal/error_text.h"
#include "client/terminal/result_table.h"
#include "client/text/display_text.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

absl::StatusOr<std::unique_ptr<Output>> OpenIfNamed(const std::optional<std::string>& path) {
  if (!path) return nullptr;
  return Output::Open(*path);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Presenter>> Presenter::Open(const CommandContext& context,
                                                           std::vector<std::string> files_read) {
  const Options& options = context.options;
  std::ranges::copy(options.service.plugins, std::back_inserter(files_read));
  files_read.push_back(options.connection.tls_ca);
  std::ranges::copy(LiveServerFiles(options.connection.data), std::back_inserter(files_read));
  const OutputPath outputs[] = {{"--runs", options.runs, /*may_be_partial=*/true},
                                {"--report", options.report, /*may_be_partial=*/true}};
  MANYRUN_RETURN_IF_ERROR(CheckOutputPaths(outputs, files_read));
  MANYRUN_LET(runs, OpenIfNamed(options.runs));
  MANYRUN_LET(report, OpenIfNamed(options.report));
  return std::unique_ptr<Presenter>(new Presenter(context, std::move(runs), std::move(report)));
}

Presenter::Presenter(const CommandContext& context, std::unique_ptr<Output> runs,
                     std::unique_ptr<Output> report)
    : context_(context),
      runs_(std::move(runs)),
      report_(std::move(report)),
      clean_up_(context.interrupts.second(),
                [this] {
                  if (runs_) runs_->Discard();
                  if (report_) report_->Discard();
                }),
      bar_(context.error_terminal),
      json_(context.out.writer()),
      summary_(context.out.writer(), context.options.format == Options::Format::kSeriesCsv
                                         ? SummaryWriter::Rows::kSeries
                                         : SummaryWriter::Rows::kMetrics) {}

SpreadLimit Presenter::spread_limit() const {
  constexpr uint32_t kDefaultSpreadLimit = 1000;  // Their spreads come to about 4 MB of JSON.
  if (context_.options.spread || report_ != nullptr) return std::nullopt;
  return context_.options.format == Options::Format::kJson ? kDefaultSpreadLimit : 0;
}

RunCallbacks Presenter::Callbacks() {
  const Options& options = context_.options;
  RunCallbacks callbacks;
  callbacks.spread_limit = spread_limit();
  callbacks.on_header = [this](const v1::Header& header) { return Begin(header); };
  // Without a terminal there is no progress bar, so a wait in the queue gets one note instead.
  callbacks.on_progress = [this, is_explained = context_.error_terminal.interactive](
                              const v1::Progress& progress) mutable {
    if (progress.queue_position() > 0 && !std::exchange(is_explained, true)) {
      context_.Note("the experiment is " + PlaceInQueue(progress) + ".");
    }
    bar_.Update(progress);
    return absl::OkStatus();
  };
  callbacks.on_outage = [this](const absl::Status& cause) {
    bar_.Erase();
    context_.Note(std::string(cause.message()) + "; reconnecting.");
    return absl::OkStatus();
  };
  // Print the result as it streams in, unless there are files, which must be finished first.
  if (options.format != Options::Format::kTable && runs_ == nullptr && report_ == nullptr) {
    callbacks.on_fragment = [this](const ResultPointer& fragment) {
      PrintFragment(*fragment);
      return absl::OkStatus();
    };
  }
  if (runs_ == nullptr) return callbacks;
  callbacks.on_outcomes = [this](const v1::OutcomeBatch& batch) {
    if (runs_->in_place()) bar_.Erase();
    runs_writer_->Add(batch);
    cursor_ += batch.scenario_size();
    return runs_->status();
  };
  return callbacks;
}

absl::Status Presenter::Begin(const v1::Header& header) {
  absl::Status status = CheckPatterns(context_.options.metrics, header);
  has_bad_metric_pattern_ = !status.ok();
  if (status.ok() && runs_ != nullptr && !runs_writer_)
    runs_writer_.emplace(header, runs_->writer());
  return status;
}

absl::Status Presenter::Present(v1::Result& result, const std::string& trace_words,
                                bool replaces_anyway) {
  bar_.Erase();
  // The table and the report always show a selection's objective, even if --metrics leaves it out.
  std::vector<std::string> patterns = context_.options.metrics;
  if (!patterns.empty() && result.has_selection()) patterns.push_back(result.selection().metric());
  KeepMatching(patterns, result);
  // Save the files first, since the reader of standard output may be slow or may have exited.
  absl::Status saved = SaveFiles(result, result.state() == v1::Result::DONE || replaces_anyway);
  if (context_.options.format != Options::Format::kTable)
    KeepMatching(context_.options.metrics, result);
  Print(result);
  // A function cannot be replayed, and only Python has the traceback of its failure.
  if (result.provenance().spec().has_external()) return saved;
  const auto replay = [&](const v1::Failure& failure) {
    return context_.CommandLine(fmt::format("{} --scenario {} --replication {}", trace_words,
                                            ShellQuote(failure.scenario()), failure.replication()));
  };
  if (!result.search().failures().empty()) {
    std::string text = "To replay points that failed:\n";
    for (const v1::Failure& failure : result.search().failures())
      text += "  " + Printable(replay(failure)) + "\n";
    context_.PrintToStderr(text);
  }
  if (result.state() != v1::Result::FAILED) return saved;
  const v1::Failure& failure = result.failure();
  context_.PrintToStderr(FormatFailure(failure, ModelName(result.provenance().spec()),
                                       replay(failure), context_.error_terminal));
  return saved;
}

absl::Status Presenter::SaveFiles(const v1::Result& result, bool is_complete) {
  absl::Status status;
  const auto save = [&](Output& file, const char* contents) {
    if (is_complete || file.in_place()) return status.Update(file.Commit());
    const absl::StatusOr<std::string> path = file.CommitAsPartial();
    if (path.ok()) context_.Note(fmt::format("{} in {}", contents, ShellQuote(*path)));
    status.Update(path.status());
  };
  if (runs_ != nullptr && HasFiguresToShow(result)) save(*runs_, "the rows so far are");
  if (report_ != nullptr) {
    WriteReport(result, report_->writer(), context_.options.metrics);
    save(*report_, "the report is");
  }
  return status;
}

bool Presenter::HasFiguresToShow(const v1::Result& result) const {
  return result.state() != v1::Result::FAILED ||
         (shows_figures_of_failure_ && HasReplications(result));
}

void Presenter::PrintFragment(v1::Result& fragment) {
  bar_.Erase();
  KeepMatching(context_.options.metrics, fragment);
  has_failed_ |= fragment.state() == v1::Result::FAILED;
  if (context_.options.format == Options::Format::kJson) {
    json_.Add(fragment);
  } else if (!has_failed_) {
    summary_.Add(fragment);
  }
}

void Presenter::Print(const v1::Result& result) {
  const Options& options = context_.options;
  if (options.format == Options::Format::kJson) {
    json_.End(result);
  } else if (!HasFiguresToShow(result)) {
    return;
  } else if (options.format != Options::Format::kTable) {
    summary_.Add(result);
    context_.PrintToStderr(FormatNotes(result, context_.error_terminal));
    const bool has_series = result.provenance().spec().has_series();
    if (options.format == Options::Format::kSeriesCsv) {
      if (!has_series) context_.Note("there are no series; ask for them with --series EVERY.");
    } else if (has_series && !options.report) {
      context_.Note("series have a table of their own, which --format series-csv prints.");
    }
  } else {
    context_.out.Write(FormatTable(result, {.all_scenarios = options.all,
                                            .all_metrics = options.all || !options.metrics.empty(),
                                            .spread = options.spread,
                                            .terminal = context_.out_terminal}));
  }
}

}  // namespace manyrun::client
