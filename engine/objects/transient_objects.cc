#include "engine/objects/transient_objects.h"

#include <algorithm>

namespace manyrun {
namespace {

int64_t BytesOfName(std::string_view name) {
  return static_cast<int64_t>(2 * sizeof(std::string) + name.size());  // Allows for the table.
}

}  // namespace

void TransientObjects::FreeAll() {
  entries_.clear();
  events_.clear();
  event_pool_.Reset();
  names_.clear();
}

void TransientObjects::Add(Entry entry) {
  budget_.Charge(entry.bytes);
  entry.object->place = static_cast<int32_t>(entries_.size());
  entry.object->is_reached = false;
  entries_.push_back(std::move(entry));
}

void TransientObjects::Rename(Meter& object, std::string_view name) {
  budget_.Charge(BytesOfName(name));
  object.name = names_[&object] = name;
}

void TransientObjects::Sweep() {
  absl::erase_if(names_, [&](const auto& named) {
    const auto& [object, name] = named;
    if (object->is_reached) return false;
    budget_.Refund(BytesOfName(name));
    return true;
  });
  std::erase_if(events_, [&](OneShotEvent* event) {
    // One that is still to be served must stay, though nothing will look into it again.
    if (std::exchange(event->is_reached, false) || event->is_to_be_served()) return false;
    event_pool_.Free(event);
    return true;
  });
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
