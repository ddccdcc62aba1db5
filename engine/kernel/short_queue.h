#ifndef MANYRUN_ENGINE_KERNEL_SHORT_QUEUE_H_
#define MANYRUN_ENGINE_KERNEL_SHORT_QUEUE_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <type_traits>
#include <utility>

#include "engine/kernel/event.h"
#include "engine/kernel/event_node.h"
#include "engine/kernel/ordinal.h"

namespace manyrun::kernel_internal {

// A few events in a stack, sorted so that the first is on top, all but the one pushed last.
//
// Where that one belongs is a coin toss for the branch predictor. So it is left on top until the
// next push or pop, by when its time is known and a wrong guess throws away the least work.
template <typename Payload>
class ShortQueue {
 public:
  static constexpr size_t kCapacity = 8;

  size_t size() const { return top_ - kFloor; }

  // It takes no negative times, so that it can compare their ordinals.
  [[gnu::always_inline]] bool HasRoomFor(double time) const {
    return top_ < last_place_ && IsFiniteFromZero(time);
  }

  // While it is closed, it has no room.
  bool is_open() const { return last_place_ != 0; }
  void SetOpen(bool open) { last_place_ = open ? kFloor + kCapacity : 0; }

  // There must be room.
  [[gnu::always_inline]] void Push(double time, uint64_t serial, int priority, Payload payload) {
    const size_t top = top_;
    if (times_[top] >= times_[top - 1]) Sink(top, top);
    top_ = top + 1;
    Put(top + 1, Ordinal(time), serial, priority, std::move(payload));
  }

  // As EventQueue::PopInto.
  template <typename Take>
  [[gnu::always_inline]] bool PopInto(double limit, Take&& take) {
    const size_t top = top_;
    if (times_[top] >= times_[top - 1]) {
      if (times_[top] > times_[top - 1] && times_[top - 1] <= Ordinal(limit)) [[likely]] {
        const int64_t time = times_[top - 1];
        const uint64_t serial = serials_[top - 1];
        const int priority = priorities_[top - 1];
        Payload payload = std::move(In(payloads_[top - 1]));
        Sink(top, top - 1);
        top_ = top - 1;
        take(Event<Payload>{{serial, kNoNode}, FromOrdinal(time), priority, std::move(payload)});
        return true;
      }
      Sort();
    }
    if (times_[top] > Ordinal(limit)) [[unlikely]] {
      return false;
    }
    top_ = top - 1;
    take(TakeOut(top));
    return true;
  }

  bool HasEventBy(double time) const {
    return times_[top_] <= Ordinal(time) || times_[top_ - 1] <= Ordinal(time);
  }

  // There must be an event.
  Event<const Payload&> Peek() {
    Sort();
    return {{serials_[top_], kNoNode},
            FromOrdinal(times_[top_]),
            priorities_[top_],
            In(payloads_[top_])};
  }

  std::optional<double> FindTime(uint64_t serial) const {
    const size_t place = PlaceOf(serial);
    return place != kFloor ? std::optional(FromOrdinal(times_[place])) : std::nullopt;
  }

  bool Cancel(uint64_t serial) {
    size_t hole = PlaceOf(serial);
    if (hole == kFloor) return false;
    [[maybe_unused]] const Payload discarded = std::move(In(payloads_[hole]));
    for (--top_; hole <= top_; ++hole) Move(hole + 1, hole);
    return true;
  }

  void Clear() {
    while (size() > 0) TakeOut(top_--);
  }

 private:
  // The floor is later than any event, and what is below it later still. So nothing has to test for
  // an end.
  static constexpr size_t kFloor = 1;

  template <typename T>
  using Column = std::array<T, kFloor + kCapacity + 1>;

  // An unused place holds a default payload, if there is such a thing.
  using Cell =
      std::conditional_t<std::is_default_constructible_v<Payload>, Payload, std::optional<Payload>>;
  static auto& In(auto& cell) {
    if constexpr (std::is_same_v<Cell, Payload>) {
      return cell;
    } else {
      return *cell;
    }
  }

  [[gnu::noinline]] void Sort() { Sink(top_, top_); }

  // Moves an event to where it belongs, at `hole` or below.
  [[gnu::always_inline]] void Sink(size_t from, size_t hole) {
    const int64_t time = times_[from];
    const uint64_t serial = serials_[from];
    const int priority = priorities_[from];
    Payload payload = std::move(In(payloads_[from]));
    for (; Precedes(hole - 1, time, serial, priority); --hole) Move(hole - 1, hole);
    Put(hole, time, serial, priority, std::move(payload));
  }

  [[gnu::always_inline]] bool Precedes(size_t place, int64_t time, uint64_t serial,
                                       int priority) const {
    if (times_[place] > time) return false;
    if (times_[place] < time) [[likely]] {
      return true;
    }
    return priorities_[place] != priority ? priorities_[place] < priority
                                          : serials_[place] < serial;
  }

  [[gnu::always_inline]] Event<Payload> TakeOut(size_t at) {
    return {{serials_[at], kNoNode},
            FromOrdinal(times_[at]),
            priorities_[at],
            std::move(In(payloads_[at]))};
  }

  [[gnu::always_inline]] void Put(size_t at, int64_t time, uint64_t serial, int priority,
                                  Payload payload) {
    times_[at] = time;
    serials_[at] = serial;
    priorities_[at] = priority;
    payloads_[at] = std::move(payload);
  }

  [[gnu::always_inline]] void Move(size_t from, size_t to) {
    Put(to, times_[from], serials_[from], priorities_[from], std::move(In(payloads_[from])));
  }

  size_t PlaceOf(uint64_t serial) const {
    size_t place = top_;
    while (place > kFloor && serials_[place] != serial) --place;
    return place;
  }

  size_t top_ = kFloor;
  size_t last_place_ = kFloor + kCapacity;
  Column<int64_t> times_ = {std::numeric_limits<int64_t>::max(),
                            std::numeric_limits<int64_t>::max() - 1};
  Column<Cell> payloads_ = {};
  Column<uint64_t> serials_ = {};
  Column<int> priorities_ = {};
};

}  // namespace manyrun::kernel_internal

#endif  // MANYRUN_ENGINE_KERNEL_SHORT_QUEUE_H_
