#include "engine/vm/runtime/object_factory.h"

#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/metrics/builtin_meters.h"
#include "engine/objects/container.h"
#include "engine/objects/signal.h"
#include "engine/replication/model_error.h"
#include "engine/vm/values/arithmetic.h"

namespace manyrun::vm {
namespace {

[[noreturn]] void FailObjectsDiffer() {
  FailWithHint("make the number of objects depend on parameters and constants only",
               "this replication does not make the same objects as the first");
}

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

void ObjectFactory::Reset(const Layout* layout) {
  layout_ = layout;
  declared_.clear();
  if (!names_.empty()) names_.clear();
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
  auto& resource = world_.Make<Resource>(world_.scheduler(), world_.conditions(), options);
  return Declare(declaration, resource, &resource);
}

Value ObjectFactory::NewContainer(int32_t declaration, double capacity, double initial) {
  auto& container =
      world_.Make<Container>(world_.scheduler(), world_.conditions(), capacity, initial);
  return Declare(declaration, container, &container);
}

Value ObjectFactory::NewStore(int32_t declaration, double capacity) {
  auto& store = world_.Make<Store>(world_.scheduler(), world_.conditions(), capacity);
  return Declare(declaration, store, &store);
}

Value ObjectFactory::NewSignal(int32_t declaration) {
  return Declare(declaration, world_.Make<Signal>(world_.scheduler(), world_.conditions()),
                 nullptr);
}

Value ObjectFactory::NewTally(int32_t declaration, Value quantiles) {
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
  return Declare(declaration, world_.Make<Tally>(std::move(shares)), nullptr);
}

Value ObjectFactory::NewCounter(int32_t declaration) {
  return Declare(declaration, world_.Make<Counter>(), nullptr);
}

Value ObjectFactory::NewLevel(int32_t declaration, double initial) {
  if (std::isnan(initial)) FailBadNumber("a level", "a number", initial);
  auto& level = world_.Make<ObservableLevel>(world_.scheduler(), world_.conditions(), initial);
  return Declare(declaration, level, &level);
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

Value ObjectFactory::Declare(int32_t declaration, Meter& object, Observable* observable) {
  if (layout_ == nullptr) {
    object.name = {};
  } else {
    const size_t place = declared_.size();
    if (place == layout_->objects.size() || layout_->objects[place].declaration != declaration) {
      FailObjectsDiffer();
    }
    object.name = layout_->objects[place].name;
  }
  declared_.push_back({declaration, &object});
  if (image_.program().declarations[declaration].report) world_.recorder().Add(&object);
  if (observable != nullptr && world_.scheduler().tracing()) observable->TraceGauges();
  return ValueOf(object);
}

void ObjectFactory::NameWithin(Value value, const std::string& name) {
  world_.scheduler().work().SpendWithoutPause(32);
  if (value.Is(Value::Kind::kObject)) {
    Meter& object = *value.pointer<Meter>();
    if (object.name.empty()) object.name = names_.emplace_back(name);
  } else if (value.Is(Value::Kind::kCell)) {
    const Cell& cell = *value.pointer<Cell>();
    for (size_t i = 0; i < cell.size; ++i) {
      if (!cell.items[i].is_number()) NameWithin(cell.items[i], absl::StrCat(name, "[", i, "]"));
    }
  }
}

std::vector<Layout::Object> ObjectFactory::Found() const {
  std::vector<Layout::Object> found;
  found.reserve(declared_.size());
  for (const auto [declaration, object] : declared_) {
    found.push_back({declaration, std::string(object->name)});
  }
  return found;
}

void ObjectFactory::CheckComplete() const {
  if (layout_ != nullptr && declared_.size() != layout_->objects.size()) FailObjectsDiffer();
}

}  // namespace manyrun::vm
