#include "engine/objects/world.h"

#include <algorithm>
#include <span>

#include "engine/replication/model_error.h"

namespace manyrun {
namespace {

// While the event queue or the table of subscriptions doubles in size, each entry briefly needs
// about this many more bytes.
constexpr int64_t kHeadroomPerEvent = 40;
constexpr int64_t kHeadroomPerLocation = 20;

bool AnyWaiting(std::span<Resource* const> resources) {
  return std::ranges::any_of(resources, [](const Resource* r) { return r->queue_length() > 0; });
}

}  // namespace

World::World() {
  scheduler_.budget().SetHeadroom([this] {
    return kHeadroomPerEvent * static_cast<int64_t>(scheduler_.engine().queue().size()) +
           kHeadroomPerLocation * conditions_.subscriptions().size();
  });
}

void World::Reset(const RunSettings& settings, Evaluator& evaluator, const TraceSink* sink) {
  scheduler_.Reset(settings, evaluator, sink);
  recorder_.Start(settings);
  controls_.Reset();
  conditions_.Reset();
  objects_.clear();
  transients_.Reset();
  object_limit_ = settings.limits.objects;
  resources_.clear();
  stores_.clear();
  containers_.clear();
  events_.clear();
  joint_requests_.Reset();
  shared_queues_.Reset();
  unless_calls_.Reset();
  tallies_.clear();
  bytes_in_tallies_ = 0;
  schedules_.clear();
  pending_steps_ = 0;
  ends_when_idle_ = settings.until == kInfinity;
  idle_since_.reset();
  after_steps_due_ = false;
  sources_made_ = 0;
  idle_sources_.clear();
  reused_origins_.clear();
}

void World::CheckObjectLimit() const {
  if (!is_at_object_limit()) return;
  FailWithHint(transients_.size() > 0 ? "an object made during a run counts for as long as a "
                                        "variable, list or waiting process refers to it"
                                      : "",
               "the model makes more than the limit of {} objects",
               static_cast<double>(object_limit_));
}

void World::SweepTransients() {
  if (transients_.size() == 0) return;
  scheduler_.work().Spend(transients_.size());
  for (Schedule* schedule : schedules_) {
    scheduler_.work().Spend(1 + std::ssize(schedule->driven()));
    schedule->Forget([](const Resource* resource) { return !resource->is_reached; });
  }
  transients_.Sweep();
}

void World::Register(Schedule& schedule) {
  schedules_.push_back(&schedule);
  if (schedule.has_next_step()) ++pending_steps_;
}

void World::NextSlice() {
  scheduler_.work().NextSlice();
  int64_t bytes = 0;
  for (const Tally* tally : tallies_) bytes += static_cast<int64_t>(tally->sketch_bytes());
  scheduler_.budget().Charge(bytes - std::exchange(bytes_in_tallies_, bytes));
}

void World::StartArrivals(const ArrivalSource::Request& request) {
  if (idle_sources_.empty()) {
    scheduler_.budget().Charge(
        static_cast<int64_t>(sizeof(ArrivalSource) + request.arguments.size_bytes()));
    if (sources_made_ == sources_.size()) sources_.push_back(std::make_unique<ArrivalSource>());
    idle_sources_.push_back(sources_[sources_made_++].get());
    idle_sources_.back()->set_sum(nullptr);
  } else {
    reused_origins_.insert(idle_sources_.back()->origin());
  }
  ArrivalSource& source = *idle_sources_.back();
  if (controls_.is_on()) {
    controls_.Watch(source, request, now());
    recorder_.PauseAt(controls_.slice_end());
  }
  source.Start(request);
  if (request.schedule != nullptr) scheduler_.work().Spend(std::ssize(request.schedule->steps()));
  if (source.ScheduleNext(scheduler_)) idle_sources_.pop_back();
}

void World::Retire(ArrivalSource& source) { idle_sources_.push_back(&source); }

const void* World::FindEndlessArrivals() const {
  for (const auto& source : sources()) {
    if (source->endless()) return source->origin();
  }
  return nullptr;
}

Process* World::DispatchOther(Actor& actor, double previous_time) {
  switch (actor.state) {
    case Actor::State::kWaiting:
      scheduler_.TimeOut(static_cast<Process&>(actor));
      return static_cast<Process*>(&actor);
    case Actor::State::kCheckConditions:
      if (Process* const process = conditions_.Check()) return &Start(*process);
      return nullptr;
    case Actor::State::kLate: {
      auto& claim = static_cast<FullClaim&>(actor);
      static_cast<Resource*>(claim.target)->JoinLate(claim);
      return nullptr;
    }
    case Actor::State::kScheduleStep:
      StepSchedule(static_cast<Schedule&>(actor), previous_time);
      return nullptr;
    default:
      assert(&actor == &after_steps_);
      after_steps_due_ = false;
      scheduler_.ServePending();
      return nullptr;
  }
}

void World::StepSchedule(Schedule& schedule, double previous_time) {
  --pending_steps_;
  scheduler_.work().Spend(std::ssize(schedule.driven()));
  if (ends_when_idle_ && IsIdle()) {
    idle_since_ = previous_time;
    scheduler_.engine().Clear();
    return;
  }
  schedule.TakeStep();
  if (schedule.has_next_step()) ++pending_steps_;
  for (Resource* resource : schedule.driven()) resource->FollowSchedule(schedule.value());
  if (schedule.has_ever_driven() && !std::exchange(after_steps_due_, true)) {
    scheduler_.engine().ScheduleValid(now(), &after_steps_, kAfterStepsPhase);
  }
}

// Whether the only events left are steps of schedules, and no request is waiting for any of them.
bool World::IsIdle() {
  return scheduler_.engine().queue().size() == pending_steps_ &&
         std::ranges::none_of(schedules_, [this](const Schedule* schedule) {
           scheduler_.work().Spend(1 + std::ssize(schedule->driven()));
           return AnyWaiting(schedule->driven());
         });
}

[[gnu::flatten]] bool World::Continue() {
  StopReason reason = scheduler_.engine().TakeStopReason(recorder_.horizon());
  if (reason != StopReason::kRequested && scheduler_.has_ready()) reason = StopReason::kEventLimit;
  const bool was_warming_up = recorder_.warming_up();
  const double horizon = recorder_.horizon();
  if (recorder_.Continue(reason, idle_since_.value_or(now()))) {
    if (scheduler_.tracing() && was_warming_up && !recorder_.warming_up()) {
      scheduler_.WriteTraceAt(horizon, "warm-up ends");
    }
    if (horizon == controls_.slice_end()) {
      controls_.EndSlice(scheduler_.engine().executed());
      recorder_.PauseAt(controls_.slice_end());
    }
    return true;
  }
  Outcome& outcome = recorder_.outcome();
  outcome.events = scheduler_.engine().executed();
  const bool ran_out =
      reason == StopReason::kQueueEmpty || (reason == StopReason::kTimeLimit && IsIdle());
  outcome.stranded = ran_out && (AnyWaiting(resources_) || transients_.HasWaitingRequest());
  return false;
}

}  // namespace manyrun
