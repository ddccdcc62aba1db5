#include "engine/vm/runtime/keyed_streams.h"

#include <new>

namespace manyrun::vm {
namespace {

constexpr size_t kMostWholeStreams = 4096;
// An entry and a position, with the room that the table needs while it doubles.
constexpr int64_t kBytesPerStreamKey = 128;

}  // namespace

void KeyedStreams::Clear() {
  // Erasing keeps the table for the next replication. A large one is freed.
  if (positions_.empty()) {
    entries_.erase(entries_.begin(), entries_.end());
  } else {
    entries_.clear();
  }
  pool_.Reset();
  positions_.clear();
  position_of_spare_ = nullptr;
}

KeyedStreams::Entry KeyedStreams::Add(uint64_t id, const Source& source) {
  budget_.Charge(kBytesPerStreamKey);
  replication_ = source.address;
  Entry& entry = entries_[id] = {.key = source.address.site, .stream = source.shared};
  if (source.shared != nullptr) return entry;
  if (pool_.records() < kMostWholeStreams) {
    entry.stream = new (pool_.Extend()) Stream(source.address);
  } else {
    entry.position = &positions_.emplace_back(0);
  }
  return entry;
}

Stream& KeyedStreams::LoadSpare(const Entry& entry) {
  if (entry.position == position_of_spare_) return spare_;
  if (position_of_spare_ != nullptr) *position_of_spare_ = spare_.position();
  position_of_spare_ = entry.position;
  replication_.site = entry.key;
  spare_.Reset(replication_);
  spare_.MoveTo(*entry.position);
  return spare_;
}

}  // namespace manyrun::vm
