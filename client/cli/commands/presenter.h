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
  // Opens the files at once, so that a path that cannot be written is found before the run. So is
  // one that would replace any of `files_read`, or a file that the flags name.
  static absl::StatusOr<std::unique_ptr<Presenter>> Open(const CommandContext& context,
                                                         std::vector<std::string> files_read = {});

  // For one stream, or for several that each start at cursor().
  RunCallbacks Callbacks();
  SpreadLimit spread_limit() const;
  uint64_t cursor() const { return cursor_; }
  bool has_refused_header() const { return has_refused_header_; }
  void EraseProgress() { bar_.Erase(); }

  // For a stored experiment: if it has failed, Present still gives the figures and rows that it
  // has.
  void ShowFiguresOfFailure() { shows_figures_of_failure_ = true; }

  // Prints the result and finishes the files. They replace the old ones only if the experiment
  // ran to its end, or `replaces_anyway`. `trace_words` are "trace FILE FLAGS..." or the like.
  absl::Status Present(v1::Result& result, const std::string& trace_words,
                       bool replaces_anyway = false);

 private:
  Presenter(const CommandContext& context, std::unique_ptr<Output> runs,
            std::unique_ptr<Output> report);

  absl::Status Begin(const v1::Header& header);
  bool HasFiguresToShow(const v1::Result& result) const;
  void PrintFragment(v1::Result& fragment);
  void Print(const v1::Result& result);
  absl::Status SaveFiles(const v1::Result& result, bool is_whole);

  const CommandContext& context_;
  const std::unique_ptr<Output> runs_;  // These two may be null.
  const std::unique_ptr<Output> report_;
  const std::stop_callback<std::function<void()>> clean_up_;
  ProgressBar bar_;
  std::optional<RunsWriter> writer_;
  ResultJsonWriter json_;
  SummaryWriter summary_;
  bool shows_figures_of_failure_ = false;
  bool has_failed_ = false;  // As the first fragment says.
  uint64_t cursor_ = 0;
  bool has_refused_header_ = false;
};

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_CLI_COMMANDS_PRESENTER_H_
