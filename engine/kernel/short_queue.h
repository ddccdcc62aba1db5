// A priority queue for up to 16 events, kept unsorted in fixed slots. Not thread-safe.
//
// Where a new event belongs among the others cannot be predicted, so a sorted structure would
// mispredict a branch on most pushes. This one does not branch on the order. A slot's key is its
// event's time, with the slot's number in place of the lowest bits, and each pop recomputes the
// minimum key. The events themselves are compared only when two keys differ in nothing but those
// bits.
//
// While its owner uses the long queue instead, this one is "closed": it is empty, and accepts
// nothing.

#ifndef MANYRUN_ENGINE_KERNEL_SHORT_QUEUE_H_
#define MANYRUN_ENGINE_KERNEL_SHORT_QUEUE_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>

#include "engine/kernel/event.h"
#include "engine/kernel/event_node.h"
#include "engine/kernel/ordinal.h"

namespace manyrun::kernel_internal {

template <typename Payload>
class ShortQueue {
 public:
  using Slot = uint32_t;
  static constexpr Slot kNoSlot = 0;
  static constexpr Slot kCapacity = 16;

  // Keys are compared as integers, which works only for these times.
  static bool AcceptsTime(double time) { return IsFiniteFromZero(time); }
  static int64_t LastKeyAt(double time) { return Ordinal(time) | kSlotBits; }

  ShortQueue() { Clear(); }

  bool empty() const { return first_key_ == Ordinal(kNoKey); }
  size_t size() const {
    return std::count_if(&keys_[1], &keys_[1] + active_slots_,
                         [](double key) { return key != kNoKey; });
  }

  // LastKeyAt the time of the first event, or at infinity if the queue is empty. Negative while the
  // queue is closed.
  int64_t last_key_of_first() const { return first_key_ | kSlotBits; }

  bool is_open() const { return first_key_ >= 0; }

  // The queue must be empty. It then has no free slot until Clear reopens it.
  void Close() {
    first_key_ = std::numeric_limits<int64_t>::min();
    free_ = kNoSlot;
  }

  bool has_free_slot() const { return free_ != kNoSlot; }

  // Doubles the number of active slots, all of which must be full. Returns false at full capacity.
  bool Widen() {
    if (active_slots_ == kCapacity) return false;
    FreeSlots(active_slots_ + 1, 2 * active_slots_);
    return true;
  }

  // Requires has_free_slot() and AcceptsTime(time).
  [[gnu::always_inline]] Slot Push(double time, uint64_t serial, int priority, Payload payload) {
    if (active_slots_ == 1) return Put</*kAlone=*/true>(time, serial, priority, std::move(payload));
    return Put</*kAlone=*/false>(time, serial, priority, std::move(payload));
  }

  // The fast path of popping. Passes the first event to `take` if the keys alone show that it
  // precedes the others and is no later than `limit`. Otherwise it returns false and does nothing.
  template <typename Take>
  [[gnu::always_inline]] bool PopFastPath(const double& limit, Take&& take) {
    const int64_t close = last_key_of_first();
    if (close > Ordinal(limit)) [[unlikely]] {  // This is so of an empty queue too.
      return false;
    }
    if (active_slots_ == 1) {  // With one active slot there is no minimum to compute.
      first_key_ = Ordinal(keys_[1] = kNoKey);
      free_ = 1;
      take(Extract(1));
      return true;
    }
    const size_t slot = first_key_ & kSlotBits;
    keys_[slot] = kNoKey;
    const int64_t second = LeastKey();
    // The keys of time 0 are subnormal. A processor that is set to treat those as zero gives slot 0
    // above, and so fails this test, since the true first key is still there.
    if (second <= close) [[unlikely]] {
      keys_[slot] = FromOrdinal(first_key_);
      return false;
    }
    first_key_ = second;
    take(TakeOut(slot));
    return true;
  }

  // The slot of the first event, or kNoSlot if the queue is empty.
  Slot First() const {
    const int64_t close = last_key_of_first();
    Slot first = kNoSlot;
    for (Slot slot = 1; slot <= active_slots_; ++slot) {
      if (Ordinal(keys_[slot]) > close || keys_[slot] == kNoKey) continue;
      if (first == kNoSlot || Precedes(At(slot), At(first))) first = slot;
    }
    return first;
  }

  // The slot of the event if it is pending, and otherwise kNoSlot.
  [[gnu::always_inline]] Slot Find(EventId id) const {
    if (id.node <= kCapacity && Holds(id.node, id.serial)) [[likely]] {
      return id.node;
    }
    Slot slot = active_slots_;
    while (slot != kNoSlot && !Holds(slot, id.serial)) --slot;
    return slot;
  }

  Event<const Payload&> At(Slot slot) const {
    return {{slots_[slot].serial, slot},
            slots_[slot].time,
            slots_[slot].priority,
            Stored(slots_[slot].payload)};
  }

  Event<Payload> Remove(Slot slot) {
    keys_[slot] = kNoKey;
    first_key_ = LeastKey();
    return TakeOut(slot);
  }

  // Drops every event, and reopens the queue if it was closed.
  void Clear() {
    for (Slot slot = 1; slot <= active_slots_; ++slot) {
      if (std::exchange(keys_[slot], kNoKey) != kNoKey) TakeOut(slot);
    }
    first_key_ = Ordinal(kNoKey);
    FreeSlots(1, 1);
  }

 private:
  static constexpr int64_t kSlotBits = 2 * kCapacity - 1;
  static constexpr double kNoKey = std::numeric_limits<double>::infinity();

  struct Contents {
    double time = 0;
    uint64_t serial = 0;
    int priority = 0;
    Slot next_free = kNoSlot;
    PayloadStorage<Payload> payload = {};
  };

  template <typename T>
  using Column = std::array<T, 1 + kCapacity>;

  static constexpr Column<double> EmptyKeys() {
    Column<double> column = {};
    column.fill(kNoKey);
    return column;
  }

  bool Holds(Slot slot, uint64_t serial) const {
    return slots_[slot].serial == serial && keys_[slot] < kNoKey && slot != kNoSlot;
  }

  void FreeSlots(Slot first, Slot last) {
    for (Slot slot = first; slot < last; ++slot) slots_[slot].next_free = slot + 1;
    slots_[last].next_free = kNoSlot;
    free_ = first;
    active_slots_ = last;
  }

  template <size_t kFirst, size_t kCount>
  [[gnu::always_inline]] double LeastOf() const {
    if constexpr (kCount == 1) {
      return keys_[kFirst];
    } else {
      const double left = LeastOf<kFirst, kCount / 2>();
      const double right = LeastOf<kFirst + kCount / 2, kCount / 2>();
      return left < right ? left : right;
    }
  }

  // `least` is the minimum key of the first kDone slots. Inactive slots are skipped.
  template <size_t kDone = 2>
  [[gnu::always_inline]] double LeastFrom(double least) const {
    if constexpr (kDone < kCapacity) {
      if (active_slots_ > kDone) {
        const double more = LeastOf<1 + kDone, kDone>();
        return LeastFrom<2 * kDone>(least < more ? least : more);
      }
    }
    return least;
  }

  [[gnu::always_inline]] int64_t LeastKey() const { return Ordinal(LeastFrom(LeastOf<1, 2>())); }

  // kAlone says that only slot 1 is active. Its address is then a constant, so the stores need not
  // wait for the free list to be read.
  template <bool kAlone>
  [[gnu::always_inline]] Slot Put(double time, uint64_t serial, int priority, Payload payload) {
    const size_t slot = kAlone ? 1 : free_;
    Contents& contents = slots_[slot];
    const auto key = static_cast<int64_t>((Ordinal(time) & ~kSlotBits) | slot);
    free_ = kAlone ? kNoSlot : contents.next_free;
    first_key_ = kAlone ? key : std::min(first_key_, key);
    keys_[slot] = FromOrdinal(key);
    contents.time = time;
    contents.serial = serial;
    contents.priority = priority;
    contents.payload = std::move(payload);
    return slot;
  }

  [[gnu::always_inline]] Event<Payload> Extract(size_t slot) {
    Contents& contents = slots_[slot];
    return {{contents.serial, static_cast<Slot>(slot)},
            contents.time,
            contents.priority,
            std::move(Stored(contents.payload))};
  }

  [[gnu::always_inline]] Event<Payload> TakeOut(size_t slot) {
    slots_[slot].next_free = std::exchange(free_, slot);
    return Extract(slot);
  }

  int64_t first_key_;
  Slot free_;
  Slot active_slots_ = 0;  // The highest slot needed so far, rounded up to a power of two.
  Column<double> keys_ = EmptyKeys();
  alignas(64) Column<Contents> slots_ = {};
};

}  // namespace manyrun::kernel_internal

#endif  // MANYRUN_ENGINE_KERNEL_SHORT_QUEUE_H_
