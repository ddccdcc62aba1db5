#ifndef MANYRUN_CLIENT_CLI_COMMANDS_PRESENTER_H_
#define MANYRUN_CLIENT_CLI_COMMANDS_PRESENTER_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/commands/command_context.h"
#include "client/format/csv_writers.h"
#include "client/format/json.h"
#include "client/terminal/progress_bar.h"

namespace manyrun::client {

// Shows one experiment as the flags ask: progress and --runs as it goes, then its result.
class Presenter {
 public:
  // Opens the output files now, so that a bad path is reported before the run. A path is bad if it
  // cannot be written, or would replace one of `files_read` or another file that a flag names.
  static absl::StatusOr<std::unique_ptr<Presenter>> Open(const CommandContext& context,
                                                         std::vector<std::string> files_read = {});

  // Callbacks for one stream of replies, or for several in turn that each start at cursor().
  RunCallbacks Callbacks();
  SpreadLimit spread_limit() const;
  uint64_t cursor() const { return cursor_; }
  bool has_bad_metric_pattern() const { return has_bad_metric_pattern_; }
  void EraseProgress() { bar_.Erase(); }

  // Makes Present show a failed experiment's partial statistics and rows, which a stored experiment
  // keeps.
  void ShowFiguresOfFailure() { shows_figures_of_failure_ = true; }

  // Prints the result and finishes the files. They replace existing files only if the experiment
  // ran to its end, or `replaces_anyway` is set. `trace_words` start the command that is suggested
  // for replaying a failure, as in "trace FILE FLAGS...".
  absl::Status Present(v1::Result& result, const std::string& trace_words,
                       bool replaces_anyway = false);

 private:
  Presenter(const CommandContext& context, std::unique_ptr<Output> runs,
            std::unique_ptr<Output> report);

  absl::Status Begin(const v1::Header& header);
  bool HasFiguresToShow(const v1::Result& result) const;
  void PrintFragment(v1::Result& fragment);
  void Print(const v1::Result& result);
  absl::Status SaveFiles(const v1::Result& result, bool is_complete);

  const CommandContext& context_;
  const std::unique_ptr<Output> runs_;  // Null without --runs.
  const std::unique_ptr<Output> report_;
  const std::stop_callback<std::function<void()>> clean_up_;
  ProgressBar bar_;
  std::optional<RunsWriter> runs_writer_;
  ResultJsonWriter json_;
  SummaryWriter summary_;
  bool shows_figures_of_failure_ = false;
  bool has_failed_ = false;  // Whether the first fragment's state was FAILED.
  uint64_t cursor_ = 0;
  bool has_bad_metric_pattern_ = false;
};

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_CLI_COMMANDS_PRESENTER_H_
