#include "engine/vm/runtime/object_factory.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "engine/calendar/weekly.h"
#include "engine/metrics/builtin_meters.h"
#include "engine/metrics/log.h"
#include "engine/objects/container.h"
#include "engine/objects/signal.h"
#include "engine/objects/state.h"
#include "engine/replication/model_error.h"
#include "engine/vm/runtime/name_text.h"
#include "engine/vm/values/arithmetic.h"
#include "engine/vm/values/string_table.h"

namespace manyrun::vm {
namespace {

constexpr int64_t kStepsToMakeObject = 64;
constexpr int64_t kStepsToMakeEvent = 16;  // It comes from a pool.
constexpr size_t kMostStates = 1000;

}  // namespace

Resource::Preemption PreemptionOf(Preempt preempt) {
  switch (preempt) {
    case Preempt::kResume:
      return Resource::Preemption::kResume;
    case Preempt::kRestart:
      return Resource::Preemption::kRestart;
    case Preempt::kDrop:
      return Resource::Preemption::kDrop;
    default:
      return Resource::Preemption::kNever;
  }
}

void ObjectFactory::Reset(const Layout* layout, const Rehearsal* rehearsal) {
  namer_.Reset(layout, rehearsal);
  roots_.clear();
  is_top_level_ = true;
}

template <typename Object, typename... Arguments>
Value ObjectFactory::NewWaitable(int32_t declaration, const Arguments&... arguments) {
  if (is_top_level_) {
    auto& object = world_.Make<Object>(world_.scheduler(), world_.conditions(), arguments...);
    namer_.Add(declaration, object, &object);
    return ValueOf(object);
  }
  world_.scheduler().work().Spend(std::is_same_v<Object, OneShotEvent> ? kStepsToMakeEvent
                                                                       : kStepsToMakeObject);
  // Garbage must not count towards the limit.
  world_.is_at_object_limit() ? heap_.Collect() : heap_.CountAllocation(sizeof(Object));
  auto& object =
      world_.MakeTransient<Object>(world_.scheduler(), world_.conditions(), arguments...);
  object.name = namer_.PlaceholderOf(declaration);
  return ValueOf(object);
}

void ObjectFactory::RequireTopLevel(const char* kind) const {
  if (is_top_level_) return;
  FailWithHint(
      "make it at top level, or in a function or constructor that the top level calls",
      "a {} cannot be made during a run: a model's metrics are fixed once the top level has ended",
      kind);
}

Value ObjectFactory::NewResource(int32_t declaration, Value capacity, bool overtime,
                                 Preempt preempt) {
  const Resource::Options options = {
      .capacity = capacity.number(),
      .schedule = capacity.is_number() ? nullptr : &As<Schedule>(capacity),
      .preemption = PreemptionOf(preempt),
      .overtime = overtime,
      .may_go_down = image_.Uses(Opcode::kDown),
      .may_grow = image_.Uses(Opcode::kSetCapacity),
      .is_ranked = image_.Uses(Opcode::kSeizeAll) || image_.Uses(Opcode::kSetPriority) ||
                   image_.Uses(Opcode::kHandOver) || image_.Uses(Opcode::kLatestRequest) ||
                   image_.Uses(Opcode::kResourceWaiting),
      .lists_holders = image_.Uses(Opcode::kResourceHolders)};
  return NewWaitable<Resource>(declaration, options);
}

Value ObjectFactory::NewContainer(int32_t declaration, double capacity, double initial) {
  return NewWaitable<Container>(declaration, capacity, initial);
}

Value ObjectFactory::NewStore(int32_t declaration, double capacity) {
  return NewWaitable<Store>(declaration, capacity);
}

Value ObjectFactory::NewSignal(int32_t declaration) { return NewWaitable<Signal>(declaration); }

Value ObjectFactory::NewEvent(int32_t declaration) {
  return NewWaitable<OneShotEvent>(declaration);
}

void ObjectFactory::AddStatistic(int32_t declaration, Meter& meter,
                                 std::span<const double> quantiles) {
  namer_.Add(declaration, meter, nullptr, quantiles);
  if (!image_.program().declarations[declaration].report) world_.recorder().AddUnreported(&meter);
}

Value ObjectFactory::NewTally(int32_t declaration, Value quantiles) {
  RequireTopLevel("Tally");
  std::vector<double> shares;
  if (const Cell* const list = quantiles.pointer<Cell>()) {
    // Each quantile becomes a metric with a name, which takes memory.
    world_.scheduler().budget().Charge(static_cast<int64_t>(list->size * sizeof(MetricInfo)));
    for (const Value share : list->span()) {
      if (!(share.number() >= 0 && share.number() <= 1)) {
        FailBadNumber("a quantile", "a share from 0 to 1, such as 0.95", share.number());
      }
      shares.push_back(share.number());
    }
  }
  auto& tally =
      world_.Make<ObservableTally>(world_.scheduler(), world_.conditions(), std::move(shares));
  AddStatistic(declaration, tally, tally.quantiles());
  return ValueOf(tally);
}

Value ObjectFactory::NewLog(int32_t declaration) {
  RequireTopLevel("Log");
  auto& log = world_.Make<LogObject>(image_.program().declarations[declaration].report);
  namer_.Add(declaration, log, nullptr);
  return ValueOf(log);
}

Value ObjectFactory::NewCounter(int32_t declaration) {
  RequireTopLevel("Counter");
  auto& counter = world_.Make<ObservableCounter>(world_.scheduler(), world_.conditions());
  AddStatistic(declaration, counter);
  return ValueOf(counter);
}

Value ObjectFactory::NewLevel(int32_t declaration, double initial) {
  RequireTopLevel("Level");
  if (std::isnan(initial)) FailBadNumber("a level", "a number", initial);
  auto& level = world_.Make<ObservableLevel>(world_.scheduler(), world_.conditions(), initial);
  namer_.Add(declaration, level, &level);
  return ValueOf(level);
}

Value ObjectFactory::NewState(int32_t declaration, const Cell& states, int32_t int_enum) {
  RequireTopLevel("State");
  if (states.size == 0 || states.size > kMostStates) {
    Fail("a State needs from 1 to {} states", static_cast<double>(kMostStates));
  }
  world_.scheduler().work().SpendWithoutPause(int64_t{states.size} * states.size);
  std::vector<StateVariable::Option> options;
  for (const Value state : states.span()) {
    std::optional<std::string> label = LabelOf(image_.program(), int_enum, state);
    if (!label || state.Is(Value::Kind::kNone))
      Fail("a state must be a string, a number or an enum member");
    CheckName(*label);
    if (std::ranges::count(options, *label, &StateVariable::Option::label) > 0) {
      throw ModelError{"this State has " + QuotedName(*label) + " twice"};
    }
    // Each state becomes a metric and a series, which have names.
    world_.scheduler().budget().Charge(
        static_cast<int64_t>(2 * sizeof(MetricInfo) + 3 * label->size()));
    options.push_back({state, *std::move(label)});
    roots_.push_back(state);
  }
  auto& variable =
      world_.Make<StateVariable>(world_.scheduler(), world_.conditions(), std::move(options));
  namer_.Add(declaration, variable, nullptr, variable.signature());
  return ValueOf(variable);
}

Value ObjectFactory::NewSchedule(const Cell& values, Value step, Value period) {
  if (step.is_number() && !(step.number() > 0 && step.number() < kInfinity)) {
    FailBadNumber("a Schedule's step", "finite and above 0", step.number());
  }
  world_.scheduler().work().SpendWithoutPause(values.size);
  std::vector<Schedule::Step> steps;
  steps.reserve(values.size);
  for (const Value item : values.span()) {
    if (step.is_number()) {
      steps.push_back({static_cast<double>(steps.size()) * step.number(), item.number()});
    } else if (const Cell& pair = *item.pointer<Cell>(); pair.size == 2) {
      steps.push_back({pair.items[0].number(), pair.items[1].number()});
    } else {
      Fail("each step of a Schedule must be a pair of a time and a value");
    }
  }
  return AddSchedule(std::move(steps), period.is_number() ? period.number() : kInfinity);
}

Value ObjectFactory::NewWeeklySchedule(const Cell& spans, const Cell& values, double otherwise,
                                       const Cell& holidays) {
  if (spans.size != values.size) Fail("a weekly Schedule needs a value for each span");
  Timetable timetable = {.otherwise = otherwise};
  for (size_t i = 0; i < spans.size; ++i) {
    timetable.entries.push_back({TextOf(spans.items[i]), values.items[i].number()});
  }
  for (const Value day : holidays.span()) timetable.holidays.push_back(TextOf(day));
  const ModelClock clock = image_.program().clock.value_or(ModelClock());
  const absl::StatusOr<WeeklySteps> weekly = StepsOf(timetable, clock);
  if (!weekly.ok()) throw ModelError{std::string(weekly.status().message())};
  std::vector<Schedule::Step> steps;
  for (const auto& [second, value] : weekly->steps)
    steps.push_back({static_cast<double>(second), value});
  // Each entry has been visited once for each week up to the last holiday.
  const int64_t weeks = weekly->steps.back().second / kSecondsPerWeek + 1;
  world_.scheduler().work().SpendWithoutPause(kStepsToMakeObject *
                                              (weeks * (spans.size + 1) + holidays.size));
  return AddSchedule(std::move(steps), kSecondsPerWeek,
                     {weekly->first_repeated, static_cast<double>(clock.unit.seconds)});
}

Value ObjectFactory::AddSchedule(std::vector<Schedule::Step> steps, double period,
                                 Schedule::Scale scale) {
  auto& schedule = world_.Make<Schedule>(world_.scheduler(), world_.conditions(), std::move(steps),
                                         period, scale);
  schedule.name = "Schedule";
  return ValueOf(schedule);
}

void ObjectFactory::SetName(Meter& object, Value name) {
  if (name.Is(Value::Kind::kNone)) return;
  const std::string_view text = TextOf(name);
  if (is_top_level_ || object.place < 0) return namer_.SetName(object, text);
  CheckName(text);
  world_.transients().Rename(object, text);
}

}  // namespace manyrun::vm
