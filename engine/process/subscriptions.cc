#include "engine/process/subscriptions.h"

#include <algorithm>
#include <new>

#include "absl/container/flat_hash_set.h"

namespace manyrun {

struct Subscription {
  Subscriber* subscriber;
  Subscription* older;  // Of the same subscriber.
  Subscription* next;   // Of the same location.
  Subscription** link;  // What points to it in that list.
  uint32_t* count;
};

namespace {

// The tables hold at most about twice as many locations as there have been subscriptions at once.
constexpr size_t kBytesInTables = 128;
constexpr size_t kFewReads = 12;
constexpr size_t kManyReads = 4096;

}  // namespace

Subscriptions::Subscriptions(MemoryBudget& budget)
    : budget_(budget), pool_(sizeof(Subscription), budget, kBytesInTables) {}

void Subscriptions::Reset() {
  if (pool_.records() == 0) return;
  pool_.Reset();
  topics_.clear();
  counts_ = {};
  sweep_at_ = kFewTopics;
  items_.clear();
}

// A loop may read the same location a billion times.
void Subscriptions::MakeRoom() {
  if (reads_.size() < kManyReads) return;
  RemoveRepeatedReads();
  const size_t bytes = reads_.size() * (sizeof(Subscription) + kBytesInTables);
  if (std::cmp_greater(bytes, budget_.limit())) budget_.Exceeded();
  reads_.reserve(2 * reads_.size());
}

void Subscriptions::RemoveRepeatedReads() {
  if (reads_.size() > kFewReads) {
    absl::flat_hash_set<Read> seen;
    seen.reserve(reads_.size());
    std::erase_if(reads_, [&](const Read& read) { return !seen.insert(read).second; });
  } else {
    auto end = reads_.begin();
    for (const Read read : reads_) {
      if (std::find(reads_.begin(), end, read) == end) *end++ = read;
    }
    reads_.erase(end, reads_.end());
  }
  distinct_reads_ = reads_.size();
}

void Subscriptions::Sweep() {
  absl::erase_if(topics_, [this](const auto& entry) {
    const auto& [location, topic] = entry;
    if (topic.first == nullptr && topic.is_in_items) items_.erase(location);
    return topic.first == nullptr;
  });
  // A sweep takes time in proportion to the table's room, which never shrinks.
  sweep_at_ = std::max(2 * topics_.size() + kFewTopics, topics_.capacity() / 4);
}

void Subscriptions::Subscribe(Subscriber& subscriber, const Read& read) {
  if (read.kind == Read::Kind::kFixed) return;
  void* const memory = pool_.Allocate();
  Topic& topic = topics_[read.location];
  if (read.kind == Read::Kind::kItem && !std::exchange(topic.is_in_items, true)) {
    items_.insert(read.location);
  }
  auto* const added =
      new (memory) Subscription{&subscriber, subscriber.newest_, topic.first, &topic.first,
                                &counts_[CounterOf(read.location.address)]};
  ++*added->count;
  if (added->next != nullptr) added->next->link = &added->next;
  topic.first = subscriber.newest_ = added;
}

void Subscriptions::Unsubscribe(Subscriber& subscriber) {
  while (Subscription* const gone = subscriber.newest_) {
    --*gone->count;
    *gone->link = gone->next;
    if (gone->next != nullptr) gone->next->link = gone->link;
    subscriber.newest_ = gone->older;
    pool_.Free(gone);
  }
}

void Subscriptions::NotifyParts(const void* address, int64_t first, int64_t last) {
  if (first == last) {
    TellAll({address, first});
    return;
  }
  for (int64_t part = first; part < 0 && part <= last; ++part) TellAll({address, part});
  while (last >= 0 && !items_.empty()) {
    // Telling a subscriber may add to the set, so no iterator is kept.
    const auto found = items_.lower_bound({address, first});
    if (found == items_.end() || *found > Location{address, last}) break;
    const Location location = *found;
    TellAll(location)->is_in_items = false;
    items_.erase(location);
  }
}

// Returns the location's topic, which is now empty, or null if it has none.
Subscriptions::Topic* Subscriptions::TellAll(Location location) {
  const auto found = topics_.find(location);
  if (found == topics_.end()) return nullptr;
  Topic& topic = found->second;
  while (topic.first != nullptr) {
    Subscriber& subscriber = *topic.first->subscriber;
    Unsubscribe(subscriber);
    subscriber.OnChange(location);
  }
  return &topic;
}

}  // namespace manyrun
