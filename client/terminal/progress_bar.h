#ifndef MANYRUN_CLIENT_TERMINAL_PROGRESS_BAR_H_
#define MANYRUN_CLIENT_TERMINAL_PROGRESS_BAR_H_

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "client/terminal/terminal.h"
#include "manyrun/v1/results.pb.h"

namespace manyrun::client {

// One line that fits in `width` columns: "█████░░░░░  50%  500 of 1,000  12 s left".
std::string ProgressLine(const v1::Progress& progress, std::optional<double> seconds_left,
                         int width);

// "queued, at place 3"
std::string PlaceInQueue(const v1::Progress& progress);

// Draws on standard error, if that is a terminal and the run is long enough to need it.
class ProgressBar {
 public:
  explicit ProgressBar(const Terminal& terminal) : terminal_(terminal) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { Erase(); }

  void Update(const v1::Progress& progress);
  void Erase();

 private:
  using Clock = std::chrono::steady_clock;

  const Terminal terminal_;
  const Clock::time_point start_ = Clock::now();
  std::optional<uint64_t> first_done_;
  Clock::time_point first_time_;
  bool drawn_ = false;
};

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_TERMINAL_PROGRESS_BAR_H_
