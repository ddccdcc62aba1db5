#include "engine/kernel/environment.h"

#include <cmath>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "engine/kernel/engine.h"
#include "engine/kernel/event.h"

namespace manyrun {
namespace {

// The mutable part of an event, which a snapshot saves.
struct EventState {
  EventStatus status = EventStatus::kPending;
  EventId registration;
  std::vector<EventCallback> callbacks;
};

struct Counters {
  uint64_t event_ids = 0;
  uint64_t process_ids = 0;
  uint64_t registered = 0;
};

absl::Status CannotRegister(const EventHandle& event, const char* why) {
  return absl::FailedPreconditionError(
      absl::StrCat("event ", event.id(), " cannot be registered: it ", why));
}

void RunCallbacks(Engine<EventHandle>& /*engine*/, Event<EventHandle>& event) {
  event.payload.Trigger();
}

}  // namespace

struct EventHandle::Record {
  Record(std::weak_ptr<Environment::Core> core, uint64_t id, double time, int priority)
      : core(std::move(core)), id(id), time(time), priority(priority) {}
  ~Record();

  // Takes a pending event out of the queue, and returns its callbacks.
  std::vector<EventCallback> Settle(EventStatus status);

  // Expires when the event is detached from its environment.
  std::weak_ptr<Environment::Core> core;
  const uint64_t id;
  const double time;
  const int priority;
  EventState state;
};

struct Environment::Core {
  Core(Engine<EventHandle> engine, double end_time)
      : engine(std::move(engine)), end_time(end_time) {}
  // Breaks reference cycles: a callback that holds its own event's handle would otherwise leak it.
  ~Core() { DetachEvents(); }

  std::vector<EventHandle> LiveEvents() const {
    std::vector<EventHandle> live;
    live.reserve(events.size());
    for (const auto& [id, record] : events) live.push_back(EventHandle(record.lock()));
    return live;
  }

  void DetachEvents() {
    for (EventHandle& event : LiveEvents()) {
      event.record_->core.reset();
      event.Cancel();
    }
    events.clear();
  }

  Engine<EventHandle> engine;
  const double end_time;
  Counters counters;
  absl::flat_hash_map<uint64_t, std::weak_ptr<EventHandle::Record>> events;
};

class Environment::SavedState {
 public:
  std::weak_ptr<Core> core;
  Engine<EventHandle>::SavedState engine;
  Counters counters;
  std::vector<std::pair<EventHandle, EventState>> events;
};

EventHandle::Record::~Record() {
  if (const auto owner = core.lock()) owner->events.erase(id);
}

std::vector<EventCallback> EventHandle::Record::Settle(EventStatus status) {
  state.status = status;
  if (const auto owner = core.lock(); owner && state.registration) {
    owner->engine.Cancel(state.registration);
  }
  return std::exchange(state.callbacks, {});
}

uint64_t EventHandle::id() const { return record_->id; }
double EventHandle::time() const { return record_->time; }
int EventHandle::priority() const { return record_->priority; }
EventStatus EventHandle::status() const { return record_->state.status; }

bool EventHandle::AddCallback(EventCallback callback) {
  if (status() != EventStatus::kPending) return false;
  if (callback) record_->state.callbacks.push_back(std::move(callback));
  return true;
}

bool EventHandle::Cancel() {
  if (status() != EventStatus::kPending) return false;
  record_->Settle(EventStatus::kCanceled);
  return true;
}

bool EventHandle::Trigger() {
  if (status() != EventStatus::kPending) return false;
  for (const EventCallback& callback : record_->Settle(EventStatus::kTriggered)) callback();
  return true;
}

absl::StatusOr<Environment> Environment::Create(double end_time, double start_time) {
  auto engine = Engine<EventHandle>::Create({.start_time = start_time});
  if (!engine.ok()) return engine.status();
  if (!engine->SetTimeLimit(end_time).ok()) {
    return kernel_internal::BadTime("the end time", end_time, start_time);
  }
  return Environment(std::make_shared<Core>(*std::move(engine), end_time));
}

Environment::Environment(std::shared_ptr<Core> core) : core_(std::move(core)) {}
Environment::Environment(Environment&& other) noexcept = default;
Environment& Environment::operator=(Environment&& other) noexcept = default;
Environment::~Environment() = default;

double Environment::Now() const { return core_->engine.Now(); }
double Environment::end_time() const { return core_->end_time; }
uint64_t Environment::EventCount() const { return core_->counters.registered; }
uint64_t Environment::NewEventId() { return ++core_->counters.event_ids; }
uint64_t Environment::NewProcessId() { return ++core_->counters.process_ids; }

bool Environment::IsFinished() const {
  const std::optional<double> next = core_->engine.State().next_time;
  return !next || *next > end_time();
}

absl::StatusOr<EventHandle> Environment::Schedule(double time, EventCallback callback,
                                                  int priority) {
  EventHandle event = NewEvent(time, priority);
  if (absl::Status status = Register(event); !status.ok()) return status;
  event.AddCallback(std::move(callback));
  return event;
}

absl::StatusOr<EventHandle> Environment::Timeout(double duration, int priority) {
  if (duration < 0) return kernel_internal::BadDelay(duration);
  return Schedule(Now() + duration, nullptr, priority);
}

EventHandle Environment::NewEvent(double time, int priority) {
  auto record = std::make_shared<EventHandle::Record>(core_, NewEventId(), time, priority);
  core_->events.emplace(record->id, record);
  return EventHandle(std::move(record));
}

absl::Status Environment::Register(const EventHandle& event) {
  EventState& state = event.record_->state;
  if (state.status != EventStatus::kPending) return CannotRegister(event, "is no longer pending");
  if (event.record_->core.lock() != core_) return CannotRegister(event, "is another environment's");
  if (state.registration) return CannotRegister(event, "already is");
  const absl::StatusOr<EventId> id = core_->engine.Schedule(event.time(), event, event.priority());
  if (!id.ok()) return id.status();
  state.registration = *id;
  ++core_->counters.registered;
  return absl::OkStatus();
}

std::optional<EventHandle> Environment::FindEvent(uint64_t id) const {
  const auto found = core_->events.find(id);
  if (found == core_->events.end()) return std::nullopt;
  return EventHandle(found->second.lock());
}

RunOutcome Environment::Run() {
  if (std::isinf(end_time())) return core_->engine.Run(RunCallbacks);
  return *core_->engine.RunUntil(end_time(), RunCallbacks);
}

bool Environment::Step() { return core_->engine.Step(RunCallbacks); }

void Environment::RequestStop() { core_->engine.RequestStop(); }

void Environment::SetHooks(Hooks hooks) {
  const auto of_event = [](auto hook) -> Engine<EventHandle>::EventHook {
    if (!hook) return nullptr;
    return [hook = std::move(hook)](auto& /*engine*/, const auto& event) { hook(event.payload); };
  };
  core_->engine.hooks() = {
      .before_event = of_event(std::move(hooks.before_event)),
      .after_event = of_event(std::move(hooks.after_event)),
      .on_finish = [hook = std::move(hooks.on_finish)](auto& /*engine*/, const auto& outcome) {
        if (hook) hook(outcome);
      }};
}

std::shared_ptr<const Environment::SavedState> Environment::Snapshot() const {
  auto saved = std::make_shared<SavedState>();
  saved->core = core_;
  saved->engine = core_->engine.Snapshot();
  saved->counters = core_->counters;
  for (const EventHandle& event : core_->LiveEvents()) {
    saved->events.emplace_back(event, event.record_->state);
  }
  return saved;
}

absl::Status Environment::Restore(const SavedState& saved) {
  if (saved.core.lock() != core_) {
    return absl::InvalidArgumentError("the snapshot is of another environment");
  }
  core_->DetachEvents();
  core_->engine.Restore(saved.engine);
  core_->counters = saved.counters;
  for (const auto& [event, state] : saved.events) {
    event.record_->core = core_;
    event.record_->state = state;
    core_->events.emplace(event.id(), event.record_);
  }
  return absl::OkStatus();
}

}  // namespace manyrun
