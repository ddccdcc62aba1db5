// How the parts of EventQueue store and order events. They refer to nodes by index and not by
// pointer, so that the queue can be copied.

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

// What events are sorted by.
struct OrderKey {
  double time;
  int priority;
  uint64_t sequence;  // Grows with the order of scheduling.

  [[gnu::always_inline]] bool operator<(const OrderKey& other) const {
    // This is the same as !=, since times are never NaN, and needs one branch fewer.
    if (std::islessgreater(time, other.time)) [[likely]] {
      return time < other.time;
    }
    return priority != other.priority ? priority < other.priority : sequence < other.sequence;
  }
};

template <typename Payload>
bool Precedes(const Event<Payload>& left, const Event<Payload>& right) {
  return OrderKey{left.time, left.priority, left.id.serial} <
         OrderKey{right.time, right.priority, right.id.serial};
}

// Storage for a payload that may be unused. It needs a std::optional only if the payload has no
// default constructor.
template <typename Payload>
struct PayloadStorage {
  PayloadStorage& operator=(Payload&& payload) {
    held = std::move(payload);
    return *this;
  }

  std::conditional_t<std::is_default_constructible_v<Payload>, Payload, std::optional<Payload>>
      held;
};

template <typename Payload>
Payload& Stored(PayloadStorage<Payload>& room) {
  if constexpr (std::is_default_constructible_v<Payload>) {
    return room.held;
  } else {
    return *room.held;
  }
}

template <typename Payload>
const Payload& Stored(const PayloadStorage<Payload>& room) {
  return Stored(const_cast<PayloadStorage<Payload>&>(room));
}

template <typename Payload>
struct EventNode {
  double time;
  // Twice the serial, plus one once the event has run or been cancelled. Setting that bit does not
  // change the node's place in the order.
  uint64_t stamp;
  int32_t priority;
  NodeIndex next;  // The next node in the free list, or in the same slot of the wheel.
  Payload payload;

  bool dead() const { return (stamp & 1) != 0; }

  bool Precedes(const EventNode& other) const {
    return OrderKey{time, priority, stamp} < OrderKey{other.time, other.priority, other.stamp};
  }
};

}  // namespace manyrun::kernel_internal

#endif  // MANYRUN_ENGINE_KERNEL_EVENT_NODE_H_
