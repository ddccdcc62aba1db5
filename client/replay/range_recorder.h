// Keeps the changes that one range of time needs.

#ifndef MANYRUN_CLIENT_REPLAY_RANGE_RECORDER_H_
#define MANYRUN_CLIENT_REPLAY_RANGE_RECORDER_H_

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "client/replay/change.h"

namespace manyrun::client {

// Of the changes before the range, it keeps the last of each cell, which give the state at its
// start, and the last few of each living entity, for its story. A range that would be too large
// ends early, between two instants.
class RangeRecorder {
 public:
  // A change with a long text counts as several.
  static constexpr size_t kMaxChanges = 400'000;
  static constexpr size_t kMaxEntitiesAtStart = 100'000;

  RangeRecorder(double from, double to) : from_(from), to_(to) {}

  // In order of time.
  void Add(Change change);
  // Call it once, after the last Add.
  std::vector<Change> Take();

  double from() const { return from_; }
  double to() const { return to_; }
  bool is_complete() const { return is_complete_; }  // No later change will be kept.
  // An error if not even the first instant fits.
  const absl::Status& status() const { return status_; }

 private:
  struct Numbered {
    uint64_t number = 0;
    Change change;
  };

  void Remember(Change change);
  void Begin();
  void Keep(Change change);

  const double from_;
  double to_;
  bool has_begun_ = false;
  bool is_complete_ = false;
  absl::Status status_;

  uint64_t remembered_ = 0;
  absl::flat_hash_map<std::tuple<ChangeKind, int, int>, Numbered> cells_;
  absl::flat_hash_map<uint64_t, std::vector<Numbered>> stories_;  // Each starts with its kArrive.

  std::vector<Change> changes_;
  size_t size_ = 0;  // Of those within the range.
};

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_REPLAY_RANGE_RECORDER_H_
