#include "engine/objects/transient_objects.h"

#include <algorithm>

namespace manyrun {

void TransientObjects::Add(Entry entry) {
  budget_.Charge(entry.bytes);
  entry.object->place = static_cast<int32_t>(entries_.size());
  entry.object->is_reached = false;
  entries_.push_back(std::move(entry));
}

void TransientObjects::Rename(Meter& object, std::string_view name) {
  Entry& entry = entries_[object.place];
  const auto bytes = static_cast<int64_t>(sizeof(std::string) + name.size());
  budget_.Charge(bytes);
  entry.bytes += bytes;
  entry.name = std::make_unique<std::string>(name);
  object.name = *entry.name;
}

void TransientObjects::Sweep() {
  int32_t kept = 0;
  for (Entry& entry : entries_) {
    if (std::exchange(entry.object->is_reached, false)) {
      entry.object->place = kept;
      std::swap(entries_[kept++], entry);
    } else {
      if (entry.store != nullptr) entry.store->DiscardItems();
      budget_.Refund(entry.bytes);
    }
  }
  entries_.erase(entries_.begin() + kept, entries_.end());
}

bool TransientObjects::HasWaitingRequest() const {
  return std::ranges::any_of(entries_, [](const Entry& entry) {
    return entry.resource != nullptr && entry.resource->queue_length() > 0;
  });
}

}  // namespace manyrun
