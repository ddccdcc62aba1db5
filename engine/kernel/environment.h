// An interface to Engine in which events carry callbacks and are referred to by handles.
//
//   Environment env = *Environment::Create(/*end_time=*/100);
//   env.Schedule(2.5, [&] { std::cout << env.Now(); }).IgnoreError();
//   env.Run();
//
// An environment, its handles and its snapshots are not thread-safe.

#ifndef MANYRUN_ENGINE_KERNEL_ENVIRONMENT_H_
#define MANYRUN_ENGINE_KERNEL_ENVIRONMENT_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "engine/kernel/engine_types.h"

namespace manyrun {

enum class EventStatus : uint8_t { kPending, kTriggered, kCanceled };

using EventCallback = std::function<void()>;

// A reference to an event. Copies refer to the same event. A handle may outlive its environment,
// whose destruction cancels the event.
class EventHandle {
 public:
  uint64_t id() const;
  double time() const;  // When it is or was due.
  int priority() const;
  EventStatus status() const;

  // Each of these returns whether the event was pending, and otherwise does nothing.

  // Callbacks run in the order in which they were added.
  bool AddCallback(EventCallback callback);
  bool Cancel();
  // Runs the callbacks at once instead of at the event's time, and without the hooks.
  bool Trigger();

  bool operator==(const EventHandle&) const = default;

 private:
  friend class Environment;
  struct Record;

  explicit EventHandle(std::shared_ptr<Record> record) : record_(std::move(record)) {}

  std::shared_ptr<Record> record_;
};

// Owns a clock and its pending events. It can be moved but not copied.
class Environment {
 public:
  struct Hooks {
    std::function<void(const EventHandle&)> before_event;
    std::function<void(const EventHandle&)> after_event;
    std::function<void(const RunOutcome&)> on_finish;
  };

  // The clock, the id counters, and each event's status and callbacks. What the callbacks refer to
  // is not saved, nor are the remaining callbacks of an event that is running.
  class SavedState;

  // `end_time` may be infinite.
  static absl::StatusOr<Environment> Create(double end_time, double start_time = 0);

  Environment(Environment&& other) noexcept;
  Environment& operator=(Environment&& other) noexcept;
  ~Environment();

  double Now() const;
  double end_time() const;
  // Whether no event is left to run by the end time.
  bool IsFinished() const;
  // How many events have ever been registered.
  uint64_t EventCount() const;

  // These create an event and register it. Among events at the same time, the smaller priority runs
  // first.
  absl::StatusOr<EventHandle> Schedule(double time, EventCallback callback, int priority = 0);
  absl::StatusOr<EventHandle> Timeout(double duration, int priority = 0);

  // Creates an event without queuing it. Register checks its time and queues it.
  EventHandle NewEvent(double time, int priority = 0);
  absl::Status Register(const EventHandle& event);

  // Finds an event that is in the queue, or that a handle or a snapshot still refers to. The others
  // are forgotten, so that memory does not grow with the length of a run.
  std::optional<EventHandle> FindEvent(uint64_t id) const;

  // Two independent counters, each starting at 1. New events take their ids from NewEventId.
  uint64_t NewEventId();
  uint64_t NewProcessId();

  // Runs the events up to and at the end time, and leaves the clock there. If it is infinite, or on
  // a stop request, the clock stays at the last event.
  RunOutcome Run();
  // Runs one event. Returns false if a run would have stopped instead.
  bool Step();
  // Stops the run after the present event.
  void RequestStop();

  // Must not be called from a hook. A run that starts without event hooks ignores any that are set
  // during it.
  void SetHooks(Hooks hooks);

  std::shared_ptr<const SavedState> Snapshot() const;
  // Events that existed at the snapshot return to their state at that time. Events made since are
  // canceled, and their ids are given out again. A snapshot of another environment is an error.
  absl::Status Restore(const SavedState& saved);

 private:
  friend class EventHandle;
  struct Core;

  explicit Environment(std::shared_ptr<Core> core);

  std::shared_ptr<Core> core_;  // The only owner. Events and snapshots refer to it weakly.
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_KERNEL_ENVIRONMENT_H_
