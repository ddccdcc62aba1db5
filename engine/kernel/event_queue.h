// The pending events, in order of time, then priority (smaller first), then scheduling.
//
//   pending      kept in                                             push, pop, cancel
//   up to 16     unsorted slots (short_queue.h)                      O(1)
//   more         a timing wheel (long_queue.h)                       O(1), amortised
//                and a heap, for events that the wheel cannot place  O(log n)
//
// One more event can wait in a separate "lane", which is cheaper than either and is meant for the
// next arrival (see PushRecurring). The queue moves its events between the short and the long form
// as it grows and shrinks. Memory is proportional to the peak number of pending events, however
// many are scheduled or cancelled.

#ifndef MANYRUN_ENGINE_KERNEL_EVENT_QUEUE_H_
#define MANYRUN_ENGINE_KERNEL_EVENT_QUEUE_H_

#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>

#include "engine/kernel/event.h"
#include "engine/kernel/event_node.h"
#include "engine/kernel/long_queue.h"
#include "engine/kernel/short_queue.h"

namespace manyrun {

// Payload must be movable. Not thread-safe. A copy is independent, and accepts the same ids.
template <typename Payload>
class EventQueue {
 public:
  size_t size() const {
    return (is_long() ? long_.size() : short_.size()) + (lane_.empty() ? 0 : 1);
  }
  bool empty() const { return lane_.empty() && (is_long() ? long_.size() == 0 : short_.empty()); }

  // The number of events that there is memory for.
  size_t capacity() const { return std::max<size_t>(long_.capacity(), Short::kCapacity); }
  void Reserve(size_t events) { long_.Reserve(events); }

  // `time` must be finite.
  [[gnu::always_inline]] EventId Push(double time, Payload payload, int priority = 0) {
    assert(std::isfinite(time));
    const uint64_t serial = ++last_serial_;
    if (short_.has_free_slot() && Short::AcceptsTime(time)) {
      return {serial, short_.Push(time, serial, priority, std::move(payload))};
    }
    if (!is_long()) [[unlikely]] {
      return {serial, PushAndGrow(time, serial, priority, std::move(payload))};
    }
    return {serial, long_.Push(time, serial, priority, std::move(payload))};
  }

  // Like Push, but faster for a chain of events that each schedule the next, such as arrivals. Only
  // one such event at a time gets the lane; the others are pushed as usual.
  [[gnu::always_inline]] EventId PushRecurring(double time, Payload payload, int priority = 0) {
    if (!lane_.empty() || !Short::AcceptsTime(time)) [[unlikely]] {
      return Push(time, std::move(payload), priority);
    }
    lane_.key = Short::LastKeyAt(time);
    lane_.time = time;
    lane_.serial = ++last_serial_;
    lane_.priority = priority;
    lane_.payload = std::move(payload);
    return {last_serial_, kernel_internal::kNoNode};
  }

  // Removes the first event, unless it is later than `limit` or there is none.
  std::optional<Event<Payload>> Pop(double limit = kLastTime) {
    limit = std::min(limit, kLastTime);
    std::optional<Event<Payload>> first;
    const auto keep = [&first](Event<Payload>&& event) { first.emplace(std::move(event)); };
    return PopFastPath(limit, keep) ? std::move(first) : PopSlowPath(limit);
  }

  // The usual case of Pop, in which no other event has the time of the first. Passes that to
  // `take`, which may change the queue. In any other case it returns false and does nothing.
  // `limit` must be finite.
  template <typename Take>
  [[gnu::always_inline]] bool PopFastPath(const double& limit, Take&& take) {
    if (lane_.key >= short_.last_key_of_first()) {
      if (!is_long()) {
        return lane_.key != short_.last_key_of_first() && short_.PopFastPath(limit, take);
      }
      Node* const node = long_.FastFront();
      if (node == nullptr) [[unlikely]] {
        return false;
      }
      if (node->time <= lane_.time || lane_.empty()) {
        if (node->time > limit || !(node->time < lane_.time || lane_.empty())) [[unlikely]] {
          return false;
        }
        long_.PopFastFront(*node);
        take(TakeOut(*node));
        return true;
      }
    }
    if (lane_.key > Ordinal(limit)) [[unlikely]] {
      return false;
    }
    take(lane_.TakeOut());
    return true;
  }

  // Pop, for any case, such as a tie or a turn of the wheel. `limit` must be finite.
  [[gnu::noinline]] std::optional<Event<Payload>> PopSlowPath(double limit) {
    if (is_long() && long_.size() < kShrinkBelow && long_.popped() >= kPopsBeforeShrinking)
      MoveToShortQueue();
    const auto is_due = [&](const Event<const Payload&>& first) {
      return first.time <= limit &&
             (lane_.empty() || kernel_internal::Precedes(first, lane_.event()));
    };
    if (is_long()) {
      Node* const node = long_.PopIf([&](const Node& first) { return is_due(EventIn(first)); });
      if (node != nullptr) return TakeOut(*node);
    } else if (const auto slot = short_.First();
               slot != Short::kNoSlot && is_due(short_.At(slot))) {
      return short_.Remove(slot);
    }
    if (!lane_.empty() && lane_.time <= limit) return lane_.TakeOut();
    return std::nullopt;
  }

  // The first event, if any. The reference to its payload is valid until the queue next changes.
  std::optional<Event<const Payload&>> Peek() {
    const auto other = PeekOutsideLane();
    if (lane_.empty() || (other && kernel_internal::Precedes(*other, lane_.event()))) return other;
    return lane_.event();
  }

  // A fast, conservative test: false means that no event is due at `time`. No pending event may be
  // earlier than `time`, which must not be -0.
  [[gnu::always_inline]] bool MayHaveEventAt(double time) const {
    const int64_t key = Short::LastKeyAt(time);
    if (lane_.key <= key) [[unlikely]] {
      return true;
    }
    return short_.last_key_of_first() <= key && (!is_long() || long_.MayHaveEventAt(time));
  }

  bool Contains(EventId id) const { return FindTime(id).has_value(); }

  // The event must be pending.
  double TimeOf(EventId id) const { return *FindTime(id); }

  // Returns whether the event was pending. Destroys its payload at once.
  [[gnu::always_inline]] bool Cancel(EventId id) {
    if (!is_long() || lane_.Holds(id)) return CancelInLaneOrShort(id);
    const Node* const node = FindInLong(id);
    if (node != nullptr) long_.Cancel(long_.IdOf(*node).node);
    return node != nullptr;
  }

  // Frees the nodes that cancelled events still occupy. The queue also does this automatically.
  void Purge() {
    if (is_long()) long_.Purge();
  }

  // Drops every event, and keeps the memory. Later ids differ from all earlier ones.
  void Clear() {
    if (!lane_.empty()) lane_.TakeOut();
    short_.Clear();
    long_.Clear();
  }

 private:
  using Short = kernel_internal::ShortQueue<Payload>;
  using Node = kernel_internal::EventNode<Payload>;
  using NodeIndex = kernel_internal::NodeIndex;

  struct Lane {
    static constexpr int64_t kEmpty = std::numeric_limits<int64_t>::max();

    bool empty() const { return key == kEmpty; }
    bool Holds(EventId id) const { return serial == id.serial && !empty(); }

    Event<const Payload&> event() const {
      return {{serial, kernel_internal::kNoNode}, time, priority, kernel_internal::Stored(payload)};
    }

    [[gnu::always_inline]] Event<Payload> TakeOut() {
      key = kEmpty;
      return {{serial, kernel_internal::kNoNode},
              time,
              priority,
              std::move(kernel_internal::Stored(payload))};
    }

    int64_t key = kEmpty;  // At least the key of any event at the same time in the short queue.
    double time = 0;
    uint64_t serial = 0;
    int priority = 0;
    kernel_internal::PayloadStorage<Payload> payload = {};
  };

  // Events move back to the short queue when fewer than kShrinkBelow are pending, but only after
  // kPopsBeforeShrinking pops, which amortises the cost of starting the long queue.
  static constexpr size_t kShrinkBelow = 6;
  static constexpr uint64_t kPopsBeforeShrinking = 256;

  bool is_long() const { return !short_.is_open(); }

  Event<const Payload&> EventIn(const Node& node) const {
    return {long_.IdOf(node), node.time, node.priority, node.payload};
  }

  Event<Payload> TakeOut(Node& node) {
    return {long_.IdOf(node), node.time, node.priority, std::move(node.payload)};
  }

  std::optional<Event<const Payload&>> PeekOutsideLane() {
    if (!is_long()) {
      const auto slot = short_.First();
      return slot != Short::kNoSlot ? std::optional(short_.At(slot)) : std::nullopt;
    }
    if (long_.size() == 0) return std::nullopt;
    return EventIn(long_.front());
  }

  std::optional<double> FindTime(EventId id) const {
    if (lane_.Holds(id)) return lane_.time;
    if (!is_long()) {
      const auto slot = short_.Find(id);
      return slot != Short::kNoSlot ? std::optional(short_.At(slot).time) : std::nullopt;
    }
    const Node* const node = FindInLong(id);
    return node != nullptr ? std::optional(node->time) : std::nullopt;
  }

  // An id issued before the events last moved to the long queue has a stale node index. The moved
  // events were given the first nodes, so those are searched.
  [[gnu::always_inline]] const Node* FindInLong(EventId id) const {
    if (id.serial > last_moved_serial_) [[likely]] {
      return long_.Find(id.node, id.serial);
    }
    for (NodeIndex index = 0; index < Short::kCapacity; ++index) {
      if (const Node* const node = long_.Find(index, id.serial)) return node;
    }
    return nullptr;
  }

  [[gnu::noinline]] bool CancelInLaneOrShort(EventId id) {
    if (lane_.Holds(id)) {
      lane_.TakeOut();
      return true;
    }
    const auto slot = short_.Find(id);
    if (slot != Short::kNoSlot) short_.Remove(slot);
    return slot != Short::kNoSlot;
  }

  // The slow path of Push: enables more slots of the short queue, or moves its events to the long
  // one.
  [[gnu::noinline]] NodeIndex PushAndGrow(double time, uint64_t serial, int priority,
                                          Payload payload) {
    if (Short::AcceptsTime(time) && short_.Widen()) {
      return short_.Push(time, serial, priority, std::move(payload));
    }
    last_moved_serial_ = serial - 1;
    const auto first = Peek();
    long_.Start(first ? std::min(time, first->time) : time);
    while (const auto slot = short_.First()) {
      Event<Payload> event = short_.Remove(slot);
      long_.Push(event.time, event.id.serial, event.priority, std::move(event.payload));
    }
    short_.Close();
    return long_.Push(time, serial, priority, std::move(payload));
  }

  void MoveToShortQueue() {
    if (long_.size() > 0 && !(long_.front().time > 0)) return;
    short_.Clear();
    while (Node* const node = long_.PopIf([](const Node& /*first*/) { return true; })) {
      if (!short_.has_free_slot()) short_.Widen();
      short_.Push(node->time, node->stamp / 2, node->priority, std::move(node->payload));
    }
  }

  uint64_t last_serial_ = 0;
  Lane lane_;
  Short short_;
  uint64_t last_moved_serial_ = 0;
  kernel_internal::LongQueue<Payload> long_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_KERNEL_EVENT_QUEUE_H_
