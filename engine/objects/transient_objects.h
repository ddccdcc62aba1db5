#ifndef MANYRUN_ENGINE_OBJECTS_TRANSIENT_OBJECTS_H_
#define MANYRUN_ENGINE_OBJECTS_TRANSIENT_OBJECTS_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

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
  explicit TransientObjects(MemoryBudget& budget) : budget_(budget) {}

  void Reset() { entries_.clear(); }
  int64_t size() const { return std::ssize(entries_); }

  template <typename Object, typename... Arguments>
  Object& Make(Arguments&&... arguments) {
    auto made = std::make_unique<Object>(std::forward<Arguments>(arguments)...);
    Object& object = *made;
    // The list may have twice the room that it needs.
    Entry entry = {.object = std::move(made),
                   .waitable = &object,
                   .bytes = sizeof(Object) + 2 * sizeof(Entry)};
    if constexpr (std::is_same_v<Object, Store>) entry.store = &object;
    if constexpr (std::is_same_v<Object, OneShotEvent>) entry.event = &object;
    if constexpr (std::is_same_v<Object, Resource>) {
      entry.resource = &object;
      entry.bytes += static_cast<int64_t>(object.evictor_bytes());
    }
    Add(std::move(entry));
    return object;
  }

  // Gives one of these objects a copy of `name`.
  void Rename(Meter& object, std::string_view name);

  // Visits the values that one of these objects holds.
  template <typename Visit>
  void ForEachValueIn(const Meter& object, Visit visit) const {
    if (const Store* const store = entries_[object.place].store) store->ForEachValue(visit);
    if (const OneShotEvent* const event = entries_[object.place].event) visit(event->value());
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
    const OneShotEvent* event = nullptr;
    std::unique_ptr<std::string> name;  // Null unless it was given one.
  };

  void Add(Entry entry);

  MemoryBudget& budget_;
  std::vector<Entry> entries_;  // Indexed by Meter::place.
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_OBJECTS_TRANSIENT_OBJECTS_H_
