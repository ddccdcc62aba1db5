#include "client/replay/range_recorder.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "client/text/number_format.h"

namespace manyrun::client {
namespace {

constexpr size_t kMaxStoryBeforeRange = 24;
constexpr size_t kBytesPerChange = 24;  // About what one takes in JSON.

}  // namespace

void RangeRecorder::Add(Change change) {
  if (is_complete_) return;
  if (change.time < from_) return Remember(std::move(change));
  if (!has_begun_) Begin();
  if (change.time <= to_ && size_ >= kMaxChanges && change.time > changes_.back().time) {
    to_ = std::nextafter(change.time, from_);
  }
  if (change.time > to_) {
    is_complete_ = true;
  } else {
    Keep(std::move(change));
  }
}

void RangeRecorder::Keep(Change change) {
  size_ += 1 + change.text.size() / kBytesPerChange;
  if (size_ > 2 * kMaxChanges) {
    status_ = absl::ResourceExhaustedError(
        fmt::format("too much happens at time {} to animate: more than {} changes in one instant",
                    Exact(change.time), Grouped(kMaxChanges)));
    is_complete_ = true;
  }
  changes_.push_back(std::move(change));
}

void RangeRecorder::Remember(Change change) {
  if (!IsOfEntity(change.kind)) {
    const int unit = change.kind == ChangeKind::kUnit ? static_cast<int>(change.value) : 0;
    const std::tuple cell(change.kind, change.place, unit);
    cells_[cell] = {++remembered_, std::move(change)};
    return;
  }
  if (change.kind == ChangeKind::kLeave) {
    stories_.erase(change.entity);
    return;
  }
  std::vector<Numbered>& story = stories_[change.entity];
  story.push_back({++remembered_, std::move(change)});
  // The more entities there are, the less is kept of each. Its arrival and its last move stay.
  const size_t most =
      std::clamp<size_t>(kMaxChanges / 2 / stories_.size(), 2, kMaxStoryBeforeRange);
  const auto is_move = [](const Numbered& each) { return MovesEntity(each.change.kind); };
  while (story.size() > most) {
    const auto oldest = story.begin() + 1;
    const bool is_last_move = is_move(*oldest) && std::none_of(oldest + 1, story.end(), is_move);
    story.erase(is_last_move ? oldest + 1 : oldest);
  }
  if (stories_.size() > kMaxEntitiesAtStart) {
    status_ = absl::ResourceExhaustedError(
        fmt::format("more than {} processes are alive at time {}, which is too many to animate; "
                    "start the replay earlier",
                    Grouped(kMaxEntitiesAtStart), Significant(story.back().change.time, 6)));
    is_complete_ = true;
  }
}

void RangeRecorder::Begin() {
  has_begun_ = true;
  std::vector<Numbered> earlier;
  for (auto& [cell, last] : std::exchange(cells_, {})) earlier.push_back(std::move(last));
  for (auto& [entity, story] : std::exchange(stories_, {})) {
    for (Numbered& each : story) earlier.push_back(std::move(each));
  }
  std::ranges::sort(earlier, {}, &Numbered::number);
  for (Numbered& each : earlier) changes_.push_back(std::move(each.change));
}

std::vector<Change> RangeRecorder::Take() {
  if (!has_begun_) Begin();
  return std::move(changes_);
}

}  // namespace manyrun::client
