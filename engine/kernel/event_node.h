// How EventQueue stores an event. Its parts refer to nodes by index, so the queue can be copied.

#ifndef MANYRUN_ENGINE_KERNEL_EVENT_NODE_H_
#define MANYRUN_ENGINE_KERNEL_EVENT_NODE_H_

#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <type_traits>
#include <utility>

#include "engine/kernel/event.h"

namespace manyrun::kernel_internal {

using NodeIndex = uint32_t;
inline constexpr NodeIndex kNoNode = std::numeric_limits<NodeIndex>::max();

// Where an event stands in the order.
struct Standing {
  double time;
  int priority;
  uint64_t sequence;  // Grows with the order of scheduling.

  [[gnu::always_inline]] bool operator<(const Standing& other) const {
    // As !=, since times are never NaN. It spares the processor a test.
    if (std::islessgreater(time, other.time)) [[likely]] {
      return time < other.time;
    }
    return priority != other.priority ? priority < other.priority : sequence < other.sequence;
  }
};

template <typename Payload>
bool Precedes(const Event<Payload>& left, const Event<Payload>& right) {
  return Standing{left.time, left.priority, left.id.serial} <
         Standing{right.time, right.priority, right.id.serial};
}

// Holds a payload or is unused, and then holds a default one if there is such a thing.
template <typename Payload>
struct Room {
  Room& operator=(Payload&& payload) {
    held = std::move(payload);
    return *this;
  }

  std::conditional_t<std::is_default_constructible_v<Payload>, Payload, std::optional<Payload>>
      held;
};

template <typename Payload>
Payload& In(Room<Payload>& room) {
  if constexpr (std::is_default_constructible_v<Payload>) {
    return room.held;
  } else {
    return *room.held;
  }
}

template <typename Payload>
const Payload& In(const Room<Payload>& room) {
  return In(const_cast<Room<Payload>&>(room));
}

template <typename Payload>
struct EventNode {
  double time;
  // Twice the serial, plus one once the event has run or been cancelled. Marking a node so leaves
  // its place in the order as it was.
  uint64_t stamp;
  int32_t priority;
  NodeIndex next;  // In the free list, or a slot of the wheel.
  Payload payload;

  bool dead() const { return (stamp & 1) != 0; }

  bool Precedes(const EventNode& other) const {
    return Standing{time, priority, stamp} < Standing{other.time, other.priority, other.stamp};
  }
};

}  // namespace manyrun::kernel_internal

#endif  // MANYRUN_ENGINE_KERNEL_EVENT_NODE_H_
