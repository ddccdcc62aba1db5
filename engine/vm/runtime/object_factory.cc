#include "engine/vm/runtime/object_factory.h"

#include <cmath>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/metrics/builtin_meters.h"
#include "engine/objects/container.h"
#include "engine/objects/signal.h"
#include "engine/replication/model_error.h"
#include "engine/vm/runtime/name_text.h"
#include "engine/vm/values/arithmetic.h"
#include "engine/vm/values/string_table.h"

namespace manyrun::vm {
namespace {

constexpr int64_t kStepsToMakeObject = 64;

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

}  // namespace

void ObjectFactory::Reset(const Layout* layout, const Rehearsal* rehearsal) {
  namer_.Reset(layout, rehearsal);
  is_top_level_ = true;
}

template <typename Object, typename... Arguments>
Value ObjectFactory::NewWaitable(int32_t declaration, const Arguments&... arguments) {
  if (is_top_level_) {
    auto& object = world_.Make<Object>(world_.scheduler(), world_.conditions(), arguments...);
    namer_.Add(declaration, object, &object);
    return ValueOf(object);
  }
  world_.scheduler().work().Spend(kStepsToMakeObject);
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
      .may_grow = image_.Uses(Opcode::kSetCapacity)};
  return NewWaitable<Resource>(declaration, options);
}

Value ObjectFactory::NewContainer(int32_t declaration, double capacity, double initial) {
  return NewWaitable<Container>(declaration, capacity, initial);
}

Value ObjectFactory::NewStore(int32_t declaration, double capacity) {
  return NewWaitable<Store>(declaration, capacity);
}

Value ObjectFactory::NewSignal(int32_t declaration) { return NewWaitable<Signal>(declaration); }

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
  auto& tally = world_.Make<Tally>(std::move(shares));
  namer_.Add(declaration, tally, nullptr, tally.quantiles());
  return ValueOf(tally);
}

Value ObjectFactory::NewCounter(int32_t declaration) {
  RequireTopLevel("Counter");
  auto& counter = world_.Make<Counter>();
  namer_.Add(declaration, counter, nullptr);
  return ValueOf(counter);
}

Value ObjectFactory::NewLevel(int32_t declaration, double initial) {
  RequireTopLevel("Level");
  if (std::isnan(initial)) FailBadNumber("a level", "a number", initial);
  auto& level = world_.Make<ObservableLevel>(world_.scheduler(), world_.conditions(), initial);
  namer_.Add(declaration, level, &level);
  return ValueOf(level);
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
  auto& schedule = world_.Make<Schedule>(world_.scheduler(), world_.conditions(), std::move(steps),
                                         period.is_number() ? period.number() : kInfinity);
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
