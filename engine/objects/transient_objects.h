#ifndef MANYRUN_ENGINE_OBJECTS_TRANSIENT_OBJECTS_H_
#define MANYRUN_ENGINE_OBJECTS_TRANSIENT_OBJECTS_H_

#include <concepts>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/container/node_hash_map.h"
#include "engine/metrics/meter.h"
#include "engine/objects/one_shot_event.h"
#include "engine/objects/resource.h"
#include "engine/objects/store.h"
#include "engine/process/pool.h"

namespace manyrun {

// Owns the objects that are made during a run, such as a patient's own mailbox. They have no
// metrics, and last only while the garbage collector sets their Meter::is_reached.
class TransientObjects {
 public:
  explicit TransientObjects(MemoryBudget& budget)
      : budget_(budget), event_pool_(sizeof(OneShotEvent), budget, 2 * sizeof(OneShotEvent*)) {}

  void Reset() {
    if (!entries_.empty() || event_pool_.records() > 0) FreeAll();
  }
  int64_t size() const { return std::ssize(entries_) + std::ssize(events_); }

  template <typename Object, typename... Arguments>
  Object& Make(Arguments&&... arguments) {
    auto made = std::make_unique<Object>(std::forward<Arguments>(arguments)...);
    Object& object = *made;
    // The list may have twice the room that it needs.
    Entry entry = {.object = std::move(made),
                   .waitable = &object,
                   .bytes = sizeof(Object) + 2 * sizeof(Entry)};
    if constexpr (std::is_same_v<Object, Store>) entry.store = &object;
    if constexpr (std::is_same_v<Object, Resource>) {
      entry.resource = &object;
      entry.bytes += static_cast<int64_t>(object.evictor_bytes());
    }
    Add(std::move(entry));
    return object;
  }

  // A model may make several events for each customer, so they have a pool. They own nothing, and
  // so need no destructor.
  template <std::same_as<OneShotEvent> Event>
  Event& Make(ProcessScheduler& scheduler, Conditions& conditions) {
    Event& event = *events_.emplace_back(new (event_pool_.Allocate()) Event(scheduler, conditions));
    event.place = kPlaceOfEvents;
    event.is_reached = false;
    return event;
  }

  // Gives one of these objects a copy of `name`.
  void Rename(Meter& object, std::string_view name);

  // Visits the values that one of these objects holds.
  template <typename Visit>
  void ForEachValueIn(const Meter& object, Visit visit) const {
    if (object.place == kPlaceOfEvents)
      return visit(static_cast<const OneShotEvent&>(object).value());
    if (const Store* const store = entries_[object.place].store) store->ForEachValue(visit);
  }

  // Visits those that the scheduler has still to serve, as roots for the garbage collector.
  template <typename Visit>
  void ForEachToBeServed(Visit visit) const {
    for (const Entry& entry : entries_) {
      if (entry.waitable->is_to_be_served()) visit(*entry.object);
    }
  }

  // Destroys those that are not marked, and unmarks the rest.
  void Sweep();

  bool HasWaitingRequest() const;

 private:
  struct Entry {
    std::unique_ptr<Meter> object;
    const Waitable* waitable;
    int64_t bytes;
    // The object, if it is of that kind.
    Store* store = nullptr;
    Resource* resource = nullptr;
  };

  static constexpr int32_t kPlaceOfEvents = std::numeric_limits<int32_t>::max();

  void Add(Entry entry);
  void FreeAll();

  MemoryBudget& budget_;
  std::vector<Entry> entries_;  // Indexed by Meter::place.
  Pool event_pool_;
  std::vector<OneShotEvent*> events_;
  absl::node_hash_map<const Meter*, std::string> names_;  // Of those that were given one.
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_OBJECTS_TRANSIENT_OBJECTS_H_
