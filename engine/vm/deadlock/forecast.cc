#include "engine/vm/deadlock/forecast.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <type_traits>
#include <utility>

#include "engine/objects/container.h"
#include "engine/objects/signal.h"
#include "engine/objects/state.h"
#include "engine/objects/stock.h"

namespace manyrun::vm::deadlock {
namespace {

// Once a process has spawned this many distinct others, the arguments of the rest count as unknown.
constexpr size_t kMaxDistinctSpawns = 32;

bool HaveSameFuture(const Continuation& a, const Continuation& b) {
  return a.point == b.point &&
         std::ranges::equal(a.inputs, b.inputs, [](Value x, Value y) { return x.SameAs(y); });
}

}  // namespace

bool Forecast::MayGrant(const Resource& resource, double amount) const {
  if (const auto found = stuck_units.find(&resource); found != stuck_units.end()) {
    amount += found->second;
  }
  if (amount <= resource.capacity()) return true;
  if (resource.is_down() && !effects.Has(ChangeOf(Change::Kind::kUp, resource))) return false;
  return amount <= resource.PeakCapacity() ||
         effects.Any(ChangeOf(Change::Kind::kSetCapacity, resource),
                     [&](const Effect& effect) { return !(effect.result < amount); });
}

// Adds the effects of the steps of one continuation.
class Forecaster::Walk {
 public:
  // If `forecast` is null, every wait is assumed to be served.
  Walk(Forecaster& forecaster, const Continuation& continuation, const TermReader& reader,
       int32_t cause, Effects& effects, const Forecast* forecast)
      : forecaster_(forecaster),
        continuation_(continuation),
        reader_(reader),
        cause_(cause),
        effects_(effects),
        forecast_(forecast) {}

  // Adds the step's effects, and returns whether the process may get past it.
  bool Take(const OutlineStep& step, bool is_served) {
    using enum Opcode;
    using Kind = Change::Kind;
    const Opcode opcode = step.instruction->opcode;
    is_served |= forecast_ == nullptr;
    if (IsGet(opcode) || IsPut(opcode)) return GetOrPut(step, is_served);
    if (IsRequest(opcode)) return Request(step, is_served);
    if (StartsProcesses(opcode)) Start(step);
    if (ChangesList(opcode) || opcode == kSetField) ChangeCell(step);
    switch (opcode) {
      case kSignalWait:
        return OnEach<Signal>(step, [&](const Signal* signal) {
          Touch(signal);
          return is_served || signal == nullptr || effects_.Has(ChangeOf(Kind::kFire, *signal));
        });
      case kEventWait:
        return OnEach<OneShotEvent>(step, [&](const OneShotEvent* event) {
          return is_served || event == nullptr || event->triggered() ||
                 effects_.Has(ChangeOf(Kind::kFire, *event));
        });
      case kSucceed:
        return Cause<OneShotEvent>(step, Kind::kFire);
      case kHandOver:
        return Cause<Resource>(step, Kind::kObject);
      case kSetPriority:
        Touch(nullptr);
        return true;
      case kWaitUntil:
        return is_served || forecaster_.MayHold(continuation_, step, [&](const Change& change) {
          return effects_.Has(change);
        });
      case kFire:
        return Cause<Signal>(step, Kind::kFire);
      case kUp:
        return Cause<Resource>(step, Kind::kUp);
      case kDown:
        return Cause<Resource>(step, Kind::kObject);
      case kSetCapacity:
        return Cause<Resource>(step, Kind::kSetCapacity,
                               reader_.Number(step.b).value_or(kUndefined));
      case kInterrupt:
        return Cause<ProcessHandle>(step, Kind::kInterrupt);
      case kCounterChanged:
        return Cause<ObservableCounter>(step, Kind::kObject);
      case kTallyChanged:
        return Cause<ObservableTally>(step, Kind::kObject);
      case kStateSet:
        return Cause<StateVariable>(step, Kind::kObject);
      case kLevelSet:
        return Cause<ObservableLevel>(step, Kind::kObject, reader_.ResultOfStoring(step.b));
      case kLevelAdd:
        return Cause<ObservableLevel>(
            step, Kind::kObject,
            reader_.Number(step.b).value_or(1) < 0 ? Effect::kFalls : Effect::kRises);
      case kSetGlobal: {
        const Value& global = forecaster_.vm_.statics()[step.instruction->to];
        Store({Kind::kGlobal, &global}, step.a, &global);
        return true;
      }
      case kReturn:
        End();
        return true;
      default:
        return true;
    }
  }

  // The worst case, for code that was too large to outline.
  void DoAnything() {
    using enum Change::Kind;
    for (const auto kind :
         {kPut, kGet, kFire, kInterrupt, kUp, kSetCapacity, kGlobal, kField, kList, kObject}) {
      Add({kind, nullptr, Change::kWholeList});
    }
    End();
  }

 private:
  using Stocks = absl::InlinedVector<const Stock*, 4>;

  static bool Lists(const Stocks& stocks, const Stock* stock) {
    return std::ranges::find(stocks, stock) != stocks.end();
  }

  void Add(const Change& change, double result = kUndefined) {
    effects_.Add({change, result, cause_});
  }

  // Notes that the object's state changes, which only a condition would notice.
  void Touch(const Observable* object, double result = kUndefined) {
    if (forecaster_.vm_.image.Uses(Opcode::kWaitUntil)) {
      Add({Change::Kind::kObject, object}, result);
    }
  }

  void End() {
    if (continuation_.handle == nullptr) return;
    Add(ChangeOf(Change::Kind::kEnd, *continuation_.handle));
    Touch(continuation_.handle);
  }

  // Calls `visit` if the value is an Object, and returns its result. Otherwise returns false.
  template <typename Object, typename Visit>
  bool OnValue(Value value, const Visit& visit) {
    forecaster_.budget_.Spend(1);
    if constexpr (std::is_same_v<Object, ProcessHandle>) {
      return value.Is(Value::Kind::kProcess) && visit(value.pointer<const ProcessHandle>());
    } else {
      if (!value.Is(Value::Kind::kObject)) return false;
      const auto* const object = dynamic_cast<const Object*>(value.pointer<Meter>());
      return object != nullptr && visit(object);
    }
  }

  // Calls `visit` on each object that the step's first operand may be, or may list, or on null if
  // that is unknown. Returns whether any call returned true.
  template <typename Object, typename Visit>
  bool OnEach(const OutlineStep& step, const Visit& visit) {
    const Values values = reader_.Read(step.a);
    const Object* const unknown = nullptr;
    if (SignatureOf(step.instruction->opcode)[1] == 'c') {
      if (values.size() != 1 || !values.front().Is(Value::Kind::kCell)) return visit(unknown);
      const Cell& list = *values.front().pointer<Cell>();
      bool any = effects_.Has({Change::Kind::kList, &list, Conditions::kAnyItem}) && visit(unknown);
      for (const Value value : list.span()) any |= OnValue<Object>(value, visit);
      return any;
    }
    if (values.empty()) return visit(unknown);
    bool any = false;
    for (const Value value : values) any |= OnValue<Object>(value, visit);
    return any;
  }

  template <typename Object>
  bool Cause(const OutlineStep& step, Change::Kind kind, double result = kUndefined) {
    OnEach<Object>(step, [&](const Observable* object) {
      Add({kind, object}, result);
      if (kind != Change::Kind::kObject && kind != Change::Kind::kInterrupt) Touch(object);
      return true;
    });
    return true;
  }

  bool GetOrPut(const OutlineStep& step, bool is_served) {
    using Kind = Change::Kind;
    const bool is_get = IsGet(step.instruction->opcode);
    const bool is_one_stock = forecast_ == nullptr && is_get &&
                              step.instruction->opcode != Opcode::kGetAny &&
                              reader_.Read(step.a).size() == 1;
    return OnEach<Stock>(step, [&](const Stock* stock) {
      if (is_get && forecaster_.vm_.image.Uses(Opcode::kStockQueueLength)) Touch(stock);
      if (!is_served && stock != nullptr && !CanServeNow(step, *stock) &&
          !effects_.Has(ChangeOf(is_get ? Kind::kPut : Kind::kGet, *stock))) {
        return false;
      }
      if (is_one_stock && !Lists(in_hand_, stock) && !Lists(borrowed_, stock)) {
        const ProgramPoint& point = *continuation_.point;
        (step.instruction == point.instruction && point.has_taken ? in_hand_ : borrowed_)
            .push_back(stock);
      }
      if (is_get || !Lists(borrowed_, stock)) {
        Add({is_get ? Kind::kGet : Kind::kPut, static_cast<const Observable*>(stock)});
      }
      Touch(stock, is_get ? Effect::kFalls : Effect::kRises);
      return true;
    });
  }

  bool CanServeNow(const OutlineStep& step, const Stock& stock) const {
    const Opcode opcode = step.instruction->opcode;
    const double available = IsGet(opcode) ? stock.level() : stock.capacity() - stock.level();
    if (opcode != Opcode::kContainerGet && opcode != Opcode::kContainerPut) return available > 0;
    const Claim* const ahead = IsGet(opcode) ? stock.first_get() : stock.first_put();
    const bool may_pass = ConstantOf(forecaster_.vm_.program(), step.instruction->d) != 0 ||
                          static_cast<const Container&>(stock).has_priorities();
    if (ahead != nullptr && !may_pass && !MayMakeWay(forecaster_.vm_, *ahead->process))
      return false;
    const std::optional<double> amount = reader_.Number(step.c);
    return amount ? *amount * Container::kRoundingTolerance <= available : available > 0;
  }

  bool Request(const OutlineStep& step, bool is_served) {
    return OnEach<Resource>(step, [&](const Resource* resource) {
      Touch(resource);
      return is_served || resource == nullptr || forecast_->MayGrant(*resource, 1);
    });
  }

  // `present` is the variable's current value, and may be null. Storing that same value wakes no
  // one, but is recorded for a waiter, because it shows what the waiter intends.
  void Store(const Change& change, TermId value, const Value* present) {
    const double result = reader_.ResultOfStoring(value);
    const bool is_redundant = present != nullptr && reader_.Number(value) == present->number();
    if (!is_redundant || forecast_ == nullptr) effects_.Add({change, result, cause_, is_redundant});
  }

  void ChangeCell(const OutlineStep& step) {
    using enum Opcode;
    const Opcode opcode = step.instruction->opcode;
    if (continuation_.point->outline.terms[step.a].kind == Term::Kind::kNewCell) return;
    const auto change = [&](const Cell* cell) {
      if (opcode == kDictSet && cell != nullptr && cell->shape == kDictShape) {
        if (const std::optional<int64_t> entry = KnownEntry(*cell, reader_.Read(step.b))) {
          return Store({Change::Kind::kList, cell, *entry}, step.c, &cell->items[*entry]);
        }
      }
      if (opcode != kSetItem && opcode != kSetField) {
        const bool shrinks = opcode == kPop || opcode == kRemove || opcode == kClear ||
                             opcode == kDeleteSlice || opcode == kDictPop || opcode == kDictClear;
        return Add({Change::Kind::kList, cell, Change::kWholeList},
                   shrinks ? Effect::kFalls : Effect::kRises);
      }
      const bool is_field = opcode == kSetField;
      const std::optional<double> index = is_field ? step.instruction->b : reader_.Number(step.b);
      const std::optional<int64_t> position = cell ? KnownIndex(*cell, index) : std::nullopt;
      Store({is_field ? Change::Kind::kField : Change::Kind::kList, cell,
             is_field ? step.instruction->b : position.value_or(Conditions::kAnyItem)},
            step.c, position ? &cell->items[*position] : nullptr);
    };
    const Values cells = reader_.Read(step.a);
    if (cells.empty()) change(nullptr);
    for (const Value cell : cells) {
      if (cell.Is(Value::Kind::kCell)) change(cell.pointer<Cell>());
    }
  }

  void Start(const OutlineStep& step) {
    std::vector<Continuation>& started = forecaster_.started_;
    Values arguments;
    for (size_t i = 0; i < step.arguments.size() && started.size() < kMaxDistinctSpawns; ++i) {
      const Values values = reader_.Read(step.arguments[i]);
      arguments.push_back(values.size() == 1 ? values.front() : Value::Unassigned());
    }
    const Function& function = forecaster_.vm_.program().functions[step.instruction->a];
    Continuation child = forecaster_.AtStart(function, arguments);
    forecaster_.budget_.Spend(std::ssize(started));
    if (std::ranges::none_of(started,
                             [&](const Continuation& p) { return HaveSameFuture(p, child); })) {
      started.push_back(std::move(child));
    }
  }

  Forecaster& forecaster_;
  const Continuation& continuation_;
  const TermReader& reader_;
  int32_t cause_;
  Effects& effects_;
  const Forecast* forecast_;
  // These are used only if `forecast_` is null. A put that follows a get from the same stock only
  // returns what the process borrowed. It helps no one who waits there now, unless the process
  // already has some of that stock in hand.
  Stocks borrowed_;
  Stocks in_hand_;
};

void Forecaster::Traversal::AddSuccessors(const OutlineStep& step, const TermReader& reader) {
  const bool is_branch = step.matters && step.jump != kNoStep;
  const std::optional<bool> jumps = is_branch ? reader.Jumps(step) : std::nullopt;
  if (jumps != false) Add(step.jump);
  if (jumps != true) Add(step.next);
}

int32_t Forecaster::Traversal::Take() {
  if (pending_.empty()) return kNoStep;
  const int32_t step = pending_.back();
  pending_.pop_back();
  return step;
}

Continuation Forecaster::AtStart(const Function& function, std::span<const Value> arguments) {
  Continuation continuation = {.point = &points_.AtEntry(function)};
  for (const int32_t input : continuation.point->outline.inputs) {
    continuation.inputs.push_back(input < std::ssize(arguments) ? arguments[input]
                                                                : Value::Unassigned());
  }
  return continuation;
}

void Forecaster::AddAssumingNoWaits(const Continuation& continuation, int32_t cause,
                                    Effects& effects) {
  Follow(continuation, cause, effects, nullptr);
}

void Forecaster::AddPossible(const Continuation& continuation, Forecast& forecast) {
  Follow(continuation, 0, forecast.effects, &forecast);
}

void Forecaster::Follow(const Continuation& continuation, int32_t cause, Effects& effects,
                        const Forecast* forecast) {
  // A write to an unknown list is assumed not to affect the lists that hold the model's objects.
  const auto may_change = [&](const Change& change) {
    return forecast != nullptr && effects.Any(change, [](const Effect& effect) {
      return effect.change.address != nullptr;
    });
  };
  const auto trust = forecast != nullptr ? TermReader::Trust::kStructure
                                         : TermReader::Trust::kStructureAndAttributes;
  const auto follow = [&](const Continuation& process) {
    const Outline& outline = process.point->outline;
    const TermReader reader(vm_, outline, process.inputs, trust, may_change);
    Walk walk(*this, process, reader, cause, effects, forecast);
    if (outline.steps.empty()) {
      if (forecast != nullptr) walk.DoAnything();
      return;
    }
    process_.Start(outline);
    bool is_served = process.has_started;
    for (int32_t id = 0; id != kNoStep; id = process_.Take(), is_served = false) {
      const OutlineStep& step = outline.steps[id];
      budget_.Spend(2);
      process_.Add(step.handler);
      if (!step.matters || walk.Take(step, is_served)) process_.AddSuccessors(step, reader);
    }
  };
  started_.clear();
  follow(continuation);
  // Following one may add to `started_` and so move it, which is why each is copied.
  for (size_t i = 0; i < started_.size() && !budget_.is_spent(); ++i)
    follow(Continuation(started_[i]));
}

bool Forecaster::MayHold(const Continuation& continuation, TermReader::MayChange may_change) {
  const std::vector<OutlineStep>& steps = continuation.point->outline.steps;
  return steps.empty() || MayHold(continuation, steps.front(), may_change);
}

bool Forecaster::MayHold(const Continuation& continuation, const OutlineStep& wait,
                         TermReader::MayChange may_change) {
  const Outline& outline = continuation.point->outline;
  const TermReader reader(vm_, outline, continuation.inputs, TermReader::Trust::kAll, may_change);
  condition_.Start(outline);
  condition_.Add(wait.condition);
  for (int32_t id = condition_.Take(); id != kNoStep; id = condition_.Take()) {
    const OutlineStep& step = outline.steps[id];
    budget_.Spend(2);
    if (step.instruction->opcode == Opcode::kEndCallback && reader.Number(step.a) != 0) return true;
    condition_.AddSuccessors(step, reader);
  }
  return false;
}

}  // namespace manyrun::vm::deadlock
