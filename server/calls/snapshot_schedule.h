// When a stream sends its snapshots of the statistics so far.

#ifndef MANYRUN_SERVER_CALLS_SNAPSHOT_SCHEDULE_H_
#define MANYRUN_SERVER_CALLS_SNAPSHOT_SCHEDULE_H_

#include <algorithm>
#include <chrono>
#include <cstdint>

namespace manyrun::server {

// A snapshot of a large design costs as much as a short run of it, so the first is delayed in
// proportion to the number of metrics over all scenarios.
constexpr std::chrono::nanoseconds TimeToFirstSnapshot(int64_t metrics) {
  using std::chrono::milliseconds;
  return std::clamp<std::chrono::nanoseconds>(metrics * std::chrono::microseconds(5),
                                              milliseconds(10), milliseconds(1000));
}

// How long to wait after a snapshot that took `cost` to make, `age` into an experiment.
//
// An interrupted client shows the last snapshot, so they come four times a second, and more often
// at first. Once past the start, those of a large design are spaced out to take at most 5% of a
// core.
constexpr std::chrono::nanoseconds TimeToNextSnapshot(std::chrono::nanoseconds age,
                                                      std::chrono::nanoseconds cost) {
  const std::chrono::nanoseconds usual = std::chrono::milliseconds(250);
  return std::min(3 * age, std::max(usual, 20 * cost));
}

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_CALLS_SNAPSHOT_SCHEDULE_H_
