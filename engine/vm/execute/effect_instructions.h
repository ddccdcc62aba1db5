#ifndef MANYRUN_ENGINE_VM_EXECUTE_EFFECT_INSTRUCTIONS_H_
#define MANYRUN_ENGINE_VM_EXECUTE_EFFECT_INSTRUCTIONS_H_

#include <cmath>
#include <optional>

#include "engine/metrics/builtin_meters.h"
#include "engine/metrics/log.h"
#include "engine/objects/resource.h"
#include "engine/objects/signal.h"
#include "engine/objects/state.h"
#include "engine/process/process_handle.h"
#include "engine/vm/execute/cursor.h"
#include "engine/vm/runtime/object_factory.h"
#include "engine/vm/runtime/parameters.h"
#include "engine/vm/runtime/stream_key.h"
#include "engine/vm/values/arithmetic.h"

namespace manyrun::vm::instructions {

[[gnu::always_inline]] inline double NotNan(const char* what, double number) {
  if (std::isnan(number)) [[unlikely]] {
    FailBadNumber(what, "a number", number);
  }
  return number;
}

[[gnu::always_inline]] inline double Units(double amount) {
  if (amount != 1 && !(amount > 1 && IsWhole(amount))) [[unlikely]] {
    FailBadNumber("an amount of a resource", "a whole number from 1 up", amount);
  }
  return amount;
}

// Traces a call such as `stay.observe(4.5)`.
[[gnu::cold]] void TraceCall(Runtime& vm, const Process& process, const Meter& object,
                             const char* method, std::optional<double> argument);

// Returns the object in operand a, after tracing the call of its method.
template <typename Object, typename... Number>
[[gnu::always_inline]] inline Object& Traced(Cursor& at, Runtime& vm, const char* method,
                                             Number... argument) {
  Object& object = As<Object>(at.In(at->a));
  if (vm.scheduler().tracing()) [[unlikely]] {
    TraceCall(vm, *at.process, object, method, std::optional<double>(argument...));
  }
  return object;
}

MANYRUN_INSTRUCTION(SetGlobal) {
  Value& global = at.statics[at->to];
  const Value value = at.In(at->a);
  if (const uint8_t watchers = vm.static_watchers()[at->to]; watchers != 0) [[unlikely]] {
    if (!value.SameAs(global)) vm.world.conditions().Changed(watchers, &global);
  }
  global = value;
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(Parameter) {
  const std::optional<BoundParameter>& parameter = vm.binding->parameters[at->a];
  if (parameter) at.frame[at->b] = parameter->value;
  return at.JumpIf(parameter.has_value());
}

MANYRUN_INSTRUCTION(DefaultParameter) {
  return at.Out(SettleParameter(vm, at->a, at.In(at->b), at.In(at->c)));
}

MANYRUN_INSTRUCTION(CheckParameter) {
  CheckParameterLimits(vm, at->a, {at.In(at->b), at.In(at->c), at.In(at->d), at.In(at->e)});
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(NewResource) {
  return at.Out(vm.objects.NewResource(at->a, at.In(at->b), at.Number(at->c) != 0,
                                       static_cast<Preempt>(at->d)));
}
MANYRUN_INSTRUCTION(NewContainer) {
  return at.Out(vm.objects.NewContainer(at->a, at.Number(at->b), at.Number(at->c)));
}
MANYRUN_INSTRUCTION(NewStore) { return at.Out(vm.objects.NewStore(at->a, at.Number(at->b))); }
MANYRUN_INSTRUCTION(NewSignal) { return at.Out(vm.objects.NewSignal(at->a)); }
MANYRUN_INSTRUCTION(NewEvent) { return at.Out(vm.objects.NewEvent(at->a)); }
MANYRUN_INSTRUCTION(NewTally) { return at.Out(vm.objects.NewTally(at->a, at.In(at->b))); }
MANYRUN_INSTRUCTION(NewLog) { return at.Out(vm.objects.NewLog(at->a)); }
MANYRUN_INSTRUCTION(NewCounter) { return at.Out(vm.objects.NewCounter(at->a)); }
MANYRUN_INSTRUCTION(NewLevel) { return at.Out(vm.objects.NewLevel(at->a, at.Number(at->b))); }
MANYRUN_INSTRUCTION(NewState) { return at.Out(vm.objects.NewState(at->a, at.List(at->b), at->c)); }
MANYRUN_INSTRUCTION(NewWeeklySchedule) {
  return at.Out(vm.objects.NewWeeklySchedule(at.List(at->a), at.List(at->b), at.Number(at->c),
                                             at.List(at->d)));
}
MANYRUN_INSTRUCTION(NewSchedule) {
  return at.Out(vm.objects.NewSchedule(at.List(at->a), at.In(at->b), at.In(at->c)));
}

MANYRUN_INSTRUCTION(SetCutoff) {
  As<Resource>(at.In(at->a)).set_cutoff(PreemptionOf(static_cast<Preempt>(at->b)));
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(NameObjects) {
  vm.objects.namer().NameAssigned(at.In(at->a), vm.program().texts[at->b]);
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(SetName) {
  vm.objects.SetName(As<Meter>(at.In(at->a)), at.In(at->b));
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(SelectStream) {
  vm.draws.SelectStream(at->a, StreamKeyOf(vm.program(), vm.work(), at.In(at->b)));
  return Flow::kNext;
}

[[gnu::always_inline]] inline Process& SpawnProcess(const Cursor& at, Runtime& vm) {
  return vm.scheduler().Spawn(*vm.type_of_function[at->a], at.frame + at->b);
}

MANYRUN_INSTRUCTION(Spawn) {
  SpawnProcess(at, vm);
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(SpawnWithHandle) {
  return at.Out(vm.heap.HandleOf(SpawnProcess(at, vm), vm.world.conditions()).AsValue());
}

// `rate` is a number or a Schedule.
void StartArrivals(Runtime& vm, const Instruction& call, const Value* arguments, Value rate,
                   double until);

MANYRUN_INSTRUCTION(Arrivals) {
  StartArrivals(vm, *at.pc, at.frame + at->b, at.In(at->c), at.Number(at->d));
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(Interrupt) {
  at.NotNone<ProcessHandle>(at->a).Interrupt(at.Number(at->b));
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(Stop) {
  vm.scheduler().engine().RequestStop();
  return Flow::kNext;
}

[[gnu::always_inline]] inline Flow ReleaseUnits(const Cursor& at, Runtime& vm, double amount,
                                                bool allow_for_loss) {
  As<Resource>(at.In(at->a)).Release(vm.scheduler(), *at.process, Units(amount), allow_for_loss);
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(Release) { return ReleaseUnits(at, vm, at.Number(at->b), false); }
MANYRUN_INSTRUCTION(LeaveWith) { return ReleaseUnits(at, vm, at.Number(at->b), true); }
MANYRUN_INSTRUCTION(ReleaseOne) { return ReleaseUnits(at, vm, 1, false); }
MANYRUN_INSTRUCTION(LeaveWithOne) { return ReleaseUnits(at, vm, 1, true); }

MANYRUN_INSTRUCTION(LatestRequest) {
  return at.Out(static_cast<double>(at.process->claims->full().serial));
}

MANYRUN_INSTRUCTION(LeaveWithRest) {
  As<Resource>(at.In(at->a))
      .ReleaseRest(*at.process, at.Number(at->b), static_cast<uint64_t>(at.Number(at->c)));
  vm.scheduler().ServePending();
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(HandOver) {
  const ProcessHandle& receiver = at.NotNone<ProcessHandle>(at->b);
  const double amount = Units(at.Number(at->c));
  auto& resource = Traced<Resource>(at, vm, "hand_over", amount);
  if (receiver.process() == nullptr) {
    FailWithHint("test `.alive` first", "this hands `{}` over to a `{}` that has ended",
                 resource.name, receiver.type()->name);
  }
  resource.HandOver(*at.process, *receiver.process(), amount);
  return Flow::kNext;
}

// Traces a call such as `patient#3.set_priority(0)`.
[[gnu::cold]] void TraceSetPriority(Runtime& vm, const Process& caller, const Process& process,
                                    double priority);

MANYRUN_INSTRUCTION(SetPriority) {
  Process* const process = at.NotNone<ProcessHandle>(at->a).process();
  const double priority = NotNan("a priority", at.Number(at->b));
  if (process == nullptr) return Flow::kNext;
  if (vm.scheduler().tracing()) TraceSetPriority(vm, *at.process, *process, priority);
  vm.scheduler().SetPriority(*process, priority);
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(Succeed) {
  Traced<OneShotEvent>(at, vm, "succeed").Succeed(at.In(at->b));
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(SetCapacity) {
  const double capacity = at.Number(at->b);
  Traced<Resource>(at, vm, "set_capacity", capacity).SetCapacity(capacity);
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(Down) {
  Traced<Resource>(at, vm, "down").Down();
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(Up) {
  Traced<Resource>(at, vm, "up").Up();
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(Fire) {
  Traced<Signal>(at, vm, "fire", at.Number(at->b)).WakeAll(at.In(at->b));
  return Flow::kNext;
}

void AddLogCell(Runtime& vm, int32_t column, Value value);

MANYRUN_INSTRUCTION(LogCell) {
  if (vm.scheduler().traces(TraceKind::kRow)) [[unlikely]] {
    AddLogCell(vm, at->a, at.In(at->b));
  }
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(LogRow) {
  vm.scheduler().Trace(TraceKind::kRow, at.process, As<LogObject>(at.In(at->a)).reported_name());
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(Observe) {
  const double value = NotNan("an observation", at.Number(at->b));
  Traced<Tally>(at, vm, "observe", value).Observe(value);
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(CounterAdd) {
  const double amount = NotNan("what is added to a counter", at.Number(at->b));
  Traced<Counter>(at, vm, "add", amount).Add(amount);
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(CounterChanged) {
  As<ObservableCounter>(at.In(at->a)).Changed();
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(TallyChanged) {
  As<ObservableTally>(at.In(at->a)).Changed();
  return Flow::kNext;
}

void SetState(Runtime& vm, const Process& process, StateVariable& state, Value value);

MANYRUN_INSTRUCTION(StateSet) {
  SetState(vm, *at.process, As<StateVariable>(at.In(at->a)), at.In(at->b));
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(LevelSet) {
  const double value = NotNan("a level", at.Number(at->b));
  Traced<ObservableLevel>(at, vm, "set", value).Assign(value);
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(LevelAdd) {
  auto& level = Traced<ObservableLevel>(at, vm, "add", at.Number(at->b));
  level.Assign(NotNan("a level", level.value() + at.Number(at->b)));
  return Flow::kNext;
}

}  // namespace manyrun::vm::instructions

#endif  // MANYRUN_ENGINE_VM_EXECUTE_EFFECT_INSTRUCTIONS_H_
