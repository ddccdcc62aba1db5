#ifndef MANYRUN_ENGINE_OBJECTS_WORLD_H_
#define MANYRUN_ENGINE_OBJECTS_WORLD_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/btree_set.h"
#include "engine/kernel/stop_reason.h"
#include "engine/metrics/meter.h"
#include "engine/metrics/recorder.h"
#include "engine/objects/arrivals.h"
#include "engine/objects/container.h"
#include "engine/objects/control_recorder.h"
#include "engine/objects/joint_requests.h"
#include "engine/objects/one_shot_event.h"
#include "engine/objects/resource.h"
#include "engine/objects/schedule.h"
#include "engine/objects/shared_queue.h"
#include "engine/objects/store.h"
#include "engine/objects/transient_objects.h"
#include "engine/process/conditions.h"
#include "engine/process/evaluator.h"
#include "engine/process/process.h"
#include "engine/process/process_scheduler.h"
#include "engine/replication/outcome.h"

namespace manyrun {

// The state of one replication, apart from the code of its processes. It owns the simulation
// objects, and dispatches each event to find the process that runs next. Not thread-safe.
class World {
 public:
  World();

  // Discards the last replication, and prepares for a new one. `sink` may be null.
  void Reset(const RunSettings& settings, Evaluator& evaluator, const TraceSink* sink);

  ProcessScheduler& scheduler() { return scheduler_; }
  const ProcessScheduler& scheduler() const { return scheduler_; }
  Conditions& conditions() { return conditions_; }
  JointRequests& joint_requests() { return joint_requests_; }
  SharedQueues& shared_queues() { return shared_queues_; }
  UnlessCalls& unless_calls() { return unless_calls_; }
  Recorder& recorder() { return recorder_; }
  const Recorder& recorder() const { return recorder_; }
  ControlRecorder& controls() { return controls_; }
  double now() const { return scheduler_.now(); }

  // Makes an object that lasts as long as the replication.
  template <typename Object, typename... Arguments>
  Object& Make(Arguments&&... arguments) {
    CheckObjectLimit();
    scheduler_.budget().Charge(sizeof(Object));
    auto made = std::make_unique<Object>(std::forward<Arguments>(arguments)...);
    Object& object = *made;
    objects_.push_back(std::move(made));
    Register(object);
    return object;
  }

  // Makes an object that lasts until SweepTransients finds it unreached.
  template <typename Object, typename... Arguments>
  Object& MakeTransient(Arguments&&... arguments) {
    CheckObjectLimit();
    return transients_.Make<Object>(std::forward<Arguments>(arguments)...);
  }

  TransientObjects& transients() { return transients_; }
  bool is_at_object_limit() const {
    return std::ssize(objects_) + transients_.size() >= object_limit_;
  }

  // Destroys the transient objects that the garbage collector has not reached.
  void SweepTransients();

  void StartArrivals(const ArrivalSource::Request& request);

  // The `origin` of a source that will never stop, or null.
  const void* FindEndlessArrivals() const;

  // The arrival sources of this replication. A source that has finished may be reused for another
  // `arrivals` call, and then only its `origin` is remembered.
  const absl::btree_set<const void*>& origins_of_reused_sources() const { return reused_origins_; }
  std::span<const std::unique_ptr<ArrivalSource>> sources() const {
    return std::span(sources_).first(sources_made_);
  }
  std::span<Container* const> containers() const { return containers_; }
  std::span<Schedule* const> schedules() const { return schedules_; }

  // The process that is running, or the actor whose event is being dispatched.
  Actor& current() const { return *current_; }
  void SetCurrent(Process& process) { current_ = &process; }

  // Dispatches the next event, and sets `process` to the one that should run, or null. The caller
  // writes the trace of that run. Returns false if the engine stopped instead or, with
  // kFastPathOnly, if taking the event is in any way unusual.
  template <bool kFastPathOnly = false>
  [[gnu::always_inline]] bool TakeEvent(Process*& process) {
    if (scheduler_.has_ready()) {
      process = scheduler_.TakeReady();
      if (process != nullptr) Start(*process);
      return process != nullptr;
    }
    const double previous_time = now();
    Actor* const actor = scheduler_.TakeActor<kFastPathOnly>(recorder_.horizon());
    if (actor != nullptr) process = Dispatch(*actor, previous_time);
    return actor != nullptr;
  }

  // To be called when the engine has stopped. Returns false if the replication is over, in which
  // case the recorder has its outcome.
  bool Continue();

  // To be called when a slice of work is used up. Fails the model if it is past a limit.
  void NextSlice();

  // Visits the values that lasting objects hold, as roots for the garbage collector.
  template <typename Visit>
  void ForEachValue(Visit visit) const {
    for (const Store* store : stores_) store->ForEachValue(visit);
    for (const OneShotEvent* event : events_) visit(event->value());
    for (size_t i = 0; i < sources_made_; ++i) {
      for (const Value argument : sources_[i]->arguments()) visit(argument);
    }
  }

 private:
  friend struct FieldsForMachineCode;

  [[gnu::always_inline]] Process* Dispatch(Actor& actor, double previous_time) {
    if (actor.state == Actor::State::kHeld) {
      auto& held = static_cast<Claim&>(actor);
      Process& process = Start(*held.process);
      if (held.purpose != Claim::Purpose::kUse) process.resume = held.resume_after_release;
      static_cast<Resource&>(*held.target).ReleaseNewest(scheduler_, process, held);
      return &process;
    }
    if (actor.state <= Actor::State::kDelaying) return &Start(static_cast<Process&>(actor));
    current_ = &actor;
    if (actor.state == Actor::State::kArrivalSource) [[likely]] {
      auto& source = static_cast<ArrivalSource&>(actor);
      Process& process = source.Spawn(scheduler_);
      if (!source.ScheduleNext(scheduler_)) [[unlikely]] {
        Retire(source);
      }
      current_ = &process;
      return &process;
    }
    return DispatchOther(actor, previous_time);
  }

  [[gnu::always_inline]] Process& Start(Process& process) {
    current_ = &process;
    process.state = Actor::State::kRunning;
    return process;
  }

  void CheckObjectLimit() const;
  void Register(Meter& /*object*/) {}
  void Register(Resource& resource) { resources_.push_back(&resource); }
  void Register(Store& store) { stores_.push_back(&store); }
  void Register(Container& container) { containers_.push_back(&container); }
  void Register(OneShotEvent& event) { events_.push_back(&event); }
  void Register(Tally& tally) { tallies_.push_back(&tally); }
  void Register(Schedule& schedule);

  void Retire(ArrivalSource& source);
  Process* DispatchOther(Actor& actor, double previous_time);
  void StepSchedule(Schedule& schedule, double previous_time);
  bool IsIdle();

  ProcessScheduler scheduler_;  // First, so that it has the same address as the World.
  Actor* current_ = nullptr;
  Recorder recorder_;
  Conditions conditions_{scheduler_};

  std::vector<std::unique_ptr<Meter>> objects_;
  int64_t object_limit_ = 0;
  std::vector<Resource*> resources_;
  std::vector<Store*> stores_;
  std::vector<Container*> containers_;
  std::vector<Tally*> tallies_;
  int64_t bytes_in_tallies_ = 0;

  std::vector<Schedule*> schedules_;
  size_t pending_steps_ = 0;
  bool ends_when_idle_ = false;
  // The time of the last real event, once only idle schedules are left.
  std::optional<double> idle_since_;
  Actor after_steps_{Actor::State::kAfterScheduleSteps};
  bool after_steps_due_ = false;

  std::vector<std::unique_ptr<ArrivalSource>> sources_;  // Kept between replications.
  size_t sources_made_ = 0;  // How many of `sources_` this replication has used.
  std::vector<ArrivalSource*> idle_sources_;
  absl::btree_set<const void*> reused_origins_;

  TransientObjects transients_{scheduler_.budget()};
  std::vector<OneShotEvent*> events_;
  JointRequests joint_requests_{scheduler_};
  SharedQueues shared_queues_{scheduler_};
  UnlessCalls unless_calls_{scheduler_.budget()};
  ControlRecorder controls_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_OBJECTS_WORLD_H_
