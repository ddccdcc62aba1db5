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

// As !=, for times, which are never NaN. It spares the processor a test.
inline bool Differ(double left, double right) { return std::islessgreater(left, right); }

template <typename Left, typename Right>
bool Precedes(const Event<Left>& left, const Event<Right>& right) {
  if (Differ(left.time, right.time)) [[likely]] {
    return left.time < right.time;
  }
  return left.priority != right.priority ? left.priority < right.priority
                                         : left.id.serial < right.id.serial;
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
    if (Differ(time, other.time)) [[likely]] {
      return time < other.time;
    }
    return priority != other.priority ? priority < other.priority : stamp < other.stamp;
  }
};

}  // namespace manyrun::kernel_internal

#endif  // MANYRUN_ENGINE_KERNEL_EVENT_NODE_H_
