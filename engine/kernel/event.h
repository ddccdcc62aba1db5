// An event as the queue returns it, and the id by which a pending event is cancelled.

#ifndef MANYRUN_ENGINE_KERNEL_EVENT_H_
#define MANYRUN_ENGINE_KERNEL_EVENT_H_

#include <cstdint>
#include <limits>

namespace manyrun {

// The latest time that an event can have.
inline constexpr double kLastTime = std::numeric_limits<double>::max();

// Identifies one scheduled event. A default-constructed id identifies none. An id stays safe to use
// after its event has run or been cancelled.
struct EventId {
  uint64_t serial = 0;  // From 1, in order of scheduling.
  uint32_t node = 0;    // A hint: the slot or node in which the event was first stored.

  explicit operator bool() const { return serial != 0; }
  bool operator==(const EventId& other) const { return serial == other.serial; }
};

template <typename Payload>
struct Event {
  EventId id;
  double time;
  int priority;
  Payload payload;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_KERNEL_EVENT_H_
