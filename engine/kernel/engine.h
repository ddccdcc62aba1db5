// A clock and a queue of events that carry a Payload of your choice.
//
//   Engine<int> engine;
//   engine.Schedule(2.5, /*payload=*/7).IgnoreError();
//   RunOutcome outcome = engine.Run([](Engine<int>& engine, Event<int>& event) { ... });
//
// Engines share nothing, so each thread can have its own. One engine is not thread-safe.

#ifndef MANYRUN_ENGINE_KERNEL_ENGINE_H_
#define MANYRUN_ENGINE_KERNEL_ENGINE_H_

#include <algorithm>
#include <cassert>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "engine/kernel/engine_types.h"
#include "engine/kernel/event.h"
#include "engine/kernel/event_queue.h"
#include "engine/kernel/ordinal.h"
#include "engine/kernel/stop_reason.h"

namespace manyrun {

template <typename Payload>
class Engine {
  static constexpr int64_t kNoEventLimit = std::numeric_limits<int64_t>::max();

 public:
  using EventHook = std::function<void(Engine&, const Event<Payload>&)>;

  // A run that starts with no event hooks pays nothing for them, and ignores those set during it.
  struct Hooks {
    EventHook before_event;
    EventHook after_event;
    std::function<void(Engine&, const RunOutcome&)> on_finish;
  };

  // Everything that a run depends on, except the limits and hooks. It holds copies of the payloads.
  class SavedState {
    friend class Engine;
    double now_ = 0;
    // Unless this is the present time, no pending event is due at the present time.
    double crowded_instant_ = 0;
    // The number of executed events at which to stop, and how many remain until then. A stop
    // request zeroes the remainder, so one test for each event covers both it and the event limit.
    int64_t stop_at_ = kNoEventLimit;
    int64_t events_to_go_ = kNoEventLimit;
    EngineStatus status_ = EngineStatus::kInitialized;
    EventQueue<Payload> queue_;
  };

  // Starts at time 0, with no limits.
  Engine() = default;

  static absl::StatusOr<Engine> Create(const EngineOptions& options) {
    Engine engine;
    if (!std::isfinite(options.start_time)) {
      return engine.BadTime("the start time", options.start_time);
    }
    engine.Reset(options.start_time);
    absl::Status status = engine.SetTimeLimit(options.time_limit);
    if (options.event_limit) status.Update(engine.SetEventLimit(*options.event_limit));
    if (!status.ok()) return status;
    return engine;
  }

  const double& Now() const { return saved_.now_; }
  uint64_t executed() const { return saved_.stop_at_ - saved_.events_to_go_; }
  const EventQueue<Payload>& queue() const { return saved_.queue_; }
  Hooks& hooks() { return hooks_; }

  EngineState State() {
    EngineState state{Now(), executed(), queue().size(), std::nullopt, saved_.status_};
    if (const auto next = saved_.queue_.Peek()) state.next_time = next->time;
    return state;
  }

  // Events exactly at the limit still run. Infinity is no limit.
  absl::Status SetTimeLimit(double limit) {
    if (!(limit >= Now())) return BadTime("the time limit", limit);
    time_limit_ = std::min(limit, kLastTime);
    return absl::OkStatus();
  }

  // The limit is on all the events that the engine has executed, not on those of one run.
  absl::Status SetEventLimit(int64_t limit) {
    if (limit < 0) return kernel_internal::BadEventLimit(limit);
    event_limit_ = limit;
    SetStopRequest(stop_requested_);
    return absl::OkStatus();
  }

  absl::StatusOr<EventId> Schedule(double time, Payload payload, int priority = 0) {
    if (!IsReachable(time)) [[unlikely]] {
      return BadTime("an event's time", time);
    }
    return ScheduleValid(time, std::move(payload), priority);
  }

  absl::StatusOr<EventId> ScheduleAfter(double delay, Payload payload, int priority = 0) {
    if (delay < 0) [[unlikely]] {  // A tiny negative delay would be lost in the sum below.
      return kernel_internal::BadDelay(delay);
    }
    return Schedule(Now() + delay, std::move(payload), priority);
  }

  // For callers that know `time` to be finite and not in the past.
  [[gnu::always_inline]] EventId ScheduleValid(double time, Payload payload, int priority = 0) {
    NoteNewEvent(time);
    return saved_.queue_.Push(time, std::move(payload), priority);
  }

  // Like ScheduleValid, but faster for a chain of events. See EventQueue::PushRecurring.
  [[gnu::always_inline]] EventId ScheduleRecurring(double time, Payload payload, int priority = 0) {
    NoteNewEvent(time);
    return saved_.queue_.PushRecurring(time, std::move(payload), priority);
  }

  // A fast, conservative test: false means that no event is due now. The clock must not read -0.
  [[gnu::always_inline]] bool MayHaveEventNow() const {
    if (Ordinal(saved_.crowded_instant_) != Ordinal(Now())) [[likely]] {
      return false;
    }
    return queue().MayHaveEventAt(Now());
  }

  // Returns whether the event was pending.
  [[gnu::always_inline]] bool Cancel(EventId id) { return saved_.queue_.Cancel(id); }

  // Stops the run after the present event. Between runs, stops the next one before it starts.
  void RequestStop() { SetStopRequest(true); }

  // Drops the pending events.
  void Clear() { saved_.queue_.Clear(); }

  // Starts over at a finite time, keeping the limits, the hooks and the memory.
  void Reset(double start_time = 0) {
    Clear();
    MoveClock(start_time);
    saved_.events_to_go_ = saved_.stop_at_;
    saved_.status_ = EngineStatus::kInitialized;
    SetStopRequest(false);
  }

  // Calls handler(engine, event) for each event, and leaves the clock at the last.
  template <typename Handler>
  RunOutcome Run(Handler&& handler) {
    return RunTo(kForever, handler, /*move_clock=*/false);
  }

  // Runs the events up to and at `time`, and then moves the clock there, or to the time limit if
  // that is sooner. A stop request or the event limit leaves the clock at the last event.
  template <typename Handler>
  absl::StatusOr<RunOutcome> RunUntil(double time, Handler&& handler) {
    if (!IsReachable(time)) return BadTime("the time to run until", time);
    return RunTo(time, handler, /*move_clock=*/true);
  }

  // Runs one event. Returns false if a run would have stopped instead.
  template <typename Handler>
  bool Step(Handler&& handler) {
    const bool stepped = Next(time_limit_, [&](Event<Payload>& event) {
      saved_.status_ = EngineStatus::kRunning;
      HandleWithHooks(event, handler);
    });
    if (!stepped) saved_.status_ = EngineStatus::kFinished;
    SetStopRequest(false);
    return stepped;
  }

  // For callers with a loop of their own: moves the clock to the next event and passes it to
  // `take`, with no hooks. `limit` is finite, and stands in for the time limit. If it
  // returns false, TakeStopReason with the same `limit` says why.
  template <typename Take>
  [[gnu::always_inline]] bool Next(double limit, Take&& take) {
    if (NextFastPath(limit, take)) [[likely]] {
      return true;
    }
    if (saved_.events_to_go_ == 0) return false;
    std::optional<Event<Payload>> event = saved_.queue_.PopSlowPath(limit);
    if (!event) return false;
    CountEvent();
    MoveClock(event->time);
    take(*event);
    return true;
  }

  // The usual case of Next. In any other it returns false, and does nothing.
  template <typename Take>
  [[gnu::always_inline]] bool NextFastPath(const double& limit, Take&& take) {
    const auto advance = [&](Event<Payload>&& event) __attribute__((always_inline)) {
      saved_.now_ = event.time;
      take(event);
    };
    if (!CountEvent()) return false;
    if (saved_.queue_.PopFastPath(limit, advance)) [[likely]] {
      return true;
    }
    UncountEvent();
    return false;
  }

  // Counts an event of the present instant that the caller has kept out of the queue. Returns false
  // if a stop request or the event limit forbids it.
  [[gnu::always_inline]] bool CountEvent() {
    if (--saved_.events_to_go_ >= 0) [[likely]] {
      return true;
    }
    saved_.events_to_go_ = 0;
    return false;
  }

  // Says why Next returned false, and clears any stop request.
  StopReason TakeStopReason(double limit) {
    if (stop_requested_) {
      SetStopRequest(false);
      return StopReason::kRequested;
    }
    if (queue().empty()) return StopReason::kQueueEmpty;
    if (saved_.events_to_go_ > 0) return StopReason::kTimeLimit;
    return saved_.queue_.Peek()->time > std::min(limit, time_limit_) ? StopReason::kTimeLimit
                                                                     : StopReason::kEventLimit;
  }

  SavedState Snapshot() const { return saved_; }

  void Restore(SavedState state) {
    saved_ = std::move(state);
    SetStopRequest(false);
  }

 private:
  static constexpr double kForever = std::numeric_limits<double>::infinity();

  void SetStopRequest(bool requested) {
    stop_requested_ = requested;
    const auto done = static_cast<int64_t>(executed());
    saved_.stop_at_ = requested ? done : std::max(done, event_limit_);
    saved_.events_to_go_ = saved_.stop_at_ - done;
  }

  // Not inlined, because the compiler would then hold the old count in a register throughout the
  // fast path.
  [[gnu::noinline]] void UncountEvent() { ++saved_.events_to_go_; }

  void MoveClock(double time) { saved_.now_ = saved_.crowded_instant_ = time; }

  [[gnu::always_inline]] void NoteNewEvent(double time) {
    assert(IsReachable(time));
    if (!(time > Now())) [[unlikely]] {
      saved_.crowded_instant_ = Now();
    }
  }

  bool IsReachable(double time) const { return time >= Now() && time < kForever; }

  absl::Status BadTime(const char* what, double time) const {
    return kernel_internal::BadTime(what, time, Now());
  }

  template <typename Handler>
  void HandleWithHooks(Event<Payload>& event, Handler& handler) {
    if (hooks_.before_event) hooks_.before_event(*this, event);
    handler(*this, event);
    if (hooks_.after_event) hooks_.after_event(*this, event);
  }

  template <typename Handler>
  RunOutcome RunTo(double limit, Handler& handler, bool move_clock) {
    const auto started = std::chrono::steady_clock::now();
    RunOutcome outcome{.start_time = Now()};
    saved_.status_ = EngineStatus::kRunning;
    uint64_t events = 0;
    const auto run = [&](auto take) {
      while (Next(std::min(limit, time_limit_), take)) ++events;
    };
    if (hooks_.before_event || hooks_.after_event) {
      run([&](Event<Payload>& event) { HandleWithHooks(event, handler); });
    } else {
      run([&](Event<Payload>& event) { handler(*this, event); });
    }
    outcome.stop_reason = TakeStopReason(limit);
    if (move_clock && (outcome.stop_reason == StopReason::kQueueEmpty ||
                       outcome.stop_reason == StopReason::kTimeLimit)) {
      MoveClock(std::max(Now(), std::min(limit, time_limit_)));
    }
    saved_.status_ = EngineStatus::kFinished;
    outcome.events_executed = events;
    outcome.events_remaining = queue().size();
    outcome.end_time = Now();
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - started;
    if (took.count() > 0) outcome.event_rate = static_cast<double>(events) / took.count();
    if (hooks_.on_finish) hooks_.on_finish(*this, outcome);
    return outcome;
  }

  bool stop_requested_ = false;
  int64_t event_limit_ = kNoEventLimit;
  double time_limit_ = kLastTime;
  SavedState saved_;
  Hooks hooks_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_KERNEL_ENGINE_H_
