#include "engine/process/subscriptions.h"

#include <algorithm>
#include <new>

#include "absl/container/flat_hash_set.h"

namespace manyrun {

struct Subscription {
  Subscriber* subscriber;
  Subscription* older;  // Of the same subscriber.
  // Of the same location. The first has no `previous`.
  Subscription* previous;
  Subscription* next;
  Location location;
  bool is_item;
};

namespace {

constexpr size_t kBytesInTable = 40;
constexpr size_t kFewReads = 12;
constexpr size_t kManyReads = 4096;

template <typename Table>
void SetFirst(Table& table, Location location, Subscription* first) {
  if (first != nullptr) {
    table.find(location)->second = first;
  } else {
    table.erase(location);
  }
}

}  // namespace

Subscriptions::Subscriptions(MemoryBudget& budget)
    : budget_(budget), pool_(sizeof(Subscription), budget, kBytesInTable) {}

void Subscriptions::Reset() {
  if (pool_.records() == 0) return;
  pool_.Reset();
  singles_.clear();
  items_.clear();
}

std::span<const Read> Subscriptions::reads() {
  if (reads_.size() > 1) RemoveRepeatedReads();
  return reads_;
}

// A loop may read the same location a billion times.
void Subscriptions::MakeRoom() {
  if (reads_.size() < kManyReads) return;
  RemoveRepeatedReads();
  const size_t bytes = reads_.size() * (sizeof(Subscription) + kBytesInTable);
  if (std::cmp_greater(bytes, budget_.limit())) budget_.Exceeded();
  reads_.reserve(2 * reads_.size());
}

void Subscriptions::RemoveRepeatedReads() {
  if (reads_.size() > kFewReads) {
    absl::flat_hash_set<Read> seen;
    seen.reserve(reads_.size());
    std::erase_if(reads_, [&](const Read& read) { return !seen.insert(read).second; });
    return;
  }
  auto end = reads_.begin();
  for (const Read read : reads_) {
    if (std::find(reads_.begin(), end, read) == end) *end++ = read;
  }
  reads_.erase(end, reads_.end());
}

void Subscriptions::Subscribe(Subscriber& subscriber, const Read& read) {
  if (read.kind == Read::Kind::kFixed) return;
  void* const memory = pool_.Allocate();
  const bool is_item = read.kind == Read::Kind::kItem;
  Subscription*& first = is_item ? items_[read.location] : singles_[read.location];
  auto* const added = new (memory)
      Subscription{&subscriber, subscriber.newest_, nullptr, first, read.location, is_item};
  if (first != nullptr) first->previous = added;
  first = subscriber.newest_ = added;
}

void Subscriptions::Unsubscribe(Subscriber& subscriber) {
  while (Subscription* const gone = subscriber.newest_) {
    if (gone->next != nullptr) gone->next->previous = gone->previous;
    if (gone->previous != nullptr) {
      gone->previous->next = gone->next;
    } else if (gone->is_item) {
      SetFirst(items_, gone->location, gone->next);
    } else {
      SetFirst(singles_, gone->location, gone->next);
    }
    subscriber.newest_ = gone->older;
    pool_.Free(gone);
  }
}

// Telling one subscriber may change any entry of the tables, so each is looked up afresh.
void Subscriptions::Notify(const void* address, int64_t first, int64_t last) {
  const int64_t last_single = first == last ? last : std::min<int64_t>(last, -1);
  for (int64_t part = first; part <= last_single && !singles_.empty();) {
    const auto found = singles_.find(Location{address, part});
    found != singles_.end() ? Tell(*found->second) : void(++part);
  }
  while (last >= 0 && !items_.empty()) {
    const auto found = items_.lower_bound({address, first});
    if (found == items_.end() || found->first > Location{address, last}) break;
    Tell(*found->second);
  }
}

void Subscriptions::Tell(Subscription& subscription) {
  Subscriber& subscriber = *subscription.subscriber;
  const Location location = subscription.location;
  Unsubscribe(subscriber);
  subscriber.OnChange(location);
}

}  // namespace manyrun
