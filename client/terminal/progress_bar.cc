#include "client/terminal/progress_bar.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "client/text/display_text.h"
#include "client/text/number_format.h"

namespace manyrun::client {
namespace {

constexpr std::chrono::milliseconds kDelayBeforeBar(200);
constexpr int kMaxBarWidth = 30;
constexpr int kTimeDigits = 6;

void Draw(std::string_view line) { std::fputs(fmt::format("\r{}\x1b[K", line).c_str(), stderr); }

std::string FormatBar(const v1::Progress& progress, int width) {
  const double share = std::min(
      1.0, static_cast<double>(progress.done()) / std::max<uint64_t>(progress.expected(), 1));
  const int bar_width = std::min(kMaxBarWidth, width / 3);
  std::string bar;
  for (int i = 1; i <= bar_width; ++i) bar += i <= share * bar_width ? "█" : "░";
  return fmt::format("{} {:3}%  {} of {}", bar, static_cast<int>(share * 100),
                     Grouped(progress.done()), Grouped(progress.expected()));
}

}  // namespace

std::string PlaceInQueue(const v1::Progress& progress) {
  return "queued, at place " + Grouped(progress.queue_position());
}

std::string ProgressLine(const v1::Progress& progress, std::optional<double> seconds_left,
                         int width) {
  std::string rest = progress.stage().empty() ? "" : "  " + Printable(progress.stage());
  if (progress.has_simulated_time()) {
    rest += "  at time " + Significant(progress.simulated_time(), kTimeDigits);
    if (progress.has_until()) rest += " of " + Significant(progress.until(), kTimeDigits);
  }
  if (seconds_left) rest += "  " + Duration(*seconds_left) + " left";
  // The bar shrinks to make room for a simulated time.
  const int room = progress.has_simulated_time() ? width - Width(rest) : width;
  const std::string lead = progress.queue_position() > 0
                               ? "The experiment is " + PlaceInQueue(progress) + "…"
                           : progress.piloting() ? "Choosing the warm-up…"
                                                 : FormatBar(progress, room);
  return std::string(Head(lead + rest, width));
}

void ProgressBar::Update(const v1::Progress& progress) {
  const Clock::time_point now = Clock::now();
  const uint64_t done = progress.piloting() ? 0 : progress.done();
  // A watcher may join late, so the time left is estimated from the replications that it has seen
  // run.
  if (progress.piloting() || progress.queue_position() > 0 || !first_done_ || done < *first_done_) {
    first_done_ = done;
    first_time_ = now;
  }
  if (!terminal_.interactive || now - start_ < kDelayBeforeBar) return;
  std::optional<double> seconds_left;
  if (done > *first_done_ && progress.expected() > done) {
    const double seconds = std::chrono::duration<double>(now - first_time_).count();
    seconds_left = seconds / (done - *first_done_) * (progress.expected() - done);
  }
  // The last column would wrap on some terminals.
  Draw(ProgressLine(progress, seconds_left, terminal_.width - 1));
  drawn_ = true;
}

void ProgressBar::Erase() {
  if (std::exchange(drawn_, false)) Draw("");
}

}  // namespace manyrun::client
