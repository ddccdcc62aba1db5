#ifndef MANYRUN_ENGINE_VM_EXECUTE_BLOCKING_INSTRUCTIONS_H_
#define MANYRUN_ENGINE_VM_EXECUTE_BLOCKING_INSTRUCTIONS_H_

#include <array>
#include <string_view>

#include "engine/objects/container.h"
#include "engine/objects/resource.h"
#include "engine/objects/signal.h"
#include "engine/objects/store.h"
#include "engine/process/process_handle.h"
#include "engine/vm/execute/cursor.h"
#include "engine/vm/execute/effect_instructions.h"
#include "engine/vm/execute/wait_any.h"
#include "engine/vm/runtime/object_factory.h"
#include "engine/vm/values/arithmetic.h"

namespace manyrun::vm::instructions {

[[noreturn, gnu::cold]] inline void FailAtTopLevel(const char* what) {
  FailWithHint("do it in a function, and `spawn` that", "the top level cannot {}",
               std::string_view(what));
}

[[gnu::always_inline]] inline double Duration(const char* what, double time) {
  if (!IsFromZero(time)) [[unlikely]] {
    if (!(time >= 0)) FailBadNumber(what, "0 or more", time);
  }
  return time;
}

[[gnu::always_inline]] inline double Timeout(const Cursor& at) {
  return Duration("a timeout", at.Number(at->b));
}

// The checks that start every blocking call. Returns false if the process raises a pending
// interrupt instead. `work` is the length of the work that it was about to do. `forbidden`
// describes the call if the top level may not make it, and is otherwise null.
[[gnu::always_inline]] inline bool BeginBlockingCall(Process& process, double work,
                                                     const char* forbidden) {
  if ((process.flags & (Process::kScript | Process::kInterruptPending)) != 0) [[unlikely]] {
    if ((process.flags & Process::kInterruptPending) != 0) {
      process.handle->RaisePendingInterrupt(work);
      return false;
    }
    if (forbidden != nullptr) FailAtTopLevel(forbidden);
  }
  return true;
}

[[gnu::always_inline]] inline Flow NextOrBlocked(bool served) {
  return served ? Flow::kNext : Flow::kBlocked;
}

[[gnu::always_inline]] inline Resource::Request RequestOf(const Cursor& at, double amount) {
  return {Units(amount), NotNan("a priority", at.Number(at->d)), Timeout(at), at.Result()};
}

// Returns false if the process raises a pending interrupt instead.
[[gnu::noinline]] inline bool DelaySlowPath(Runtime& vm, Process& process, Actor& actor,
                                            double length) {
  if (!BeginBlockingCall(process, Duration("a delay", length), "wait")) return false;
  // A release is not fused under a trace, which must show the process running and then releasing.
  vm.scheduler().Delay(process, (process.flags & Process::kTraced) != 0 ? process : actor, length);
  return true;
}

[[gnu::always_inline]] inline Flow DelayFor(const Cursor& at, Runtime& vm, Actor& actor,
                                            bool recurs) {
  const double length = at.Number(at->a);
  if (vm.scheduler().DelayFastPath(*at.process, actor, length, recurs)) [[likely]] {
    return Flow::kBlocked;
  }
  return DelaySlowPath(vm, *at.process, actor, length) ? Flow::kBlocked : Flow::kRaised;
}

MANYRUN_INSTRUCTION(Delay) { return DelayFor(at, vm, *at.process, false); }
MANYRUN_INSTRUCTION(DelayInSource) { return DelayFor(at, vm, *at.process, true); }

MANYRUN_INSTRUCTION(DelayAndRelease) {
  Actor* actor = at.process;
  Claim* const held = at.process->claims;
  if (held != nullptr && &static_cast<Resource&>(*held->target) == at.In(at->b).pointer<Meter>() &&
      (!held->is_full || held->full().amount == 1)) [[likely]] {
    held->resume_after_release = ResumePoint(*at.process) + 1;
    actor = held;
  }
  return DelayFor(at, vm, *actor, false);
}

[[gnu::always_inline]] inline Resource::Request PlainRequest(const Cursor& at,
                                                             double timeout = kInfinity) {
  return {.amount = 1, .priority = 0, .timeout = timeout, .result = at.Result()};
}

template <bool kPlain>
[[gnu::always_inline]] inline Flow SeizeUnits(const Cursor& at, Runtime& vm,
                                              Resource::Request request) {
  auto& resource = As<Resource>(at.In(at->a));
  if (!BeginBlockingCall(*at.process, 0, "hold a resource")) return Flow::kRaised;
  return NextOrBlocked(resource.Seize<kPlain>(vm.scheduler(), *at.process, request));
}

template <bool kPlain>
[[gnu::always_inline]] inline Flow UseUnits(const Cursor& at, Runtime& vm,
                                            Resource::Request request, double length) {
  auto& resource = As<Resource>(at.In(at->a));
  if (!BeginBlockingCall(*at.process, Duration("the duration of a use", length),
                         "hold a resource")) {
    return Flow::kRaised;
  }
  resource.Use<kPlain>(vm.scheduler(), *at.process, request, length);
  return Flow::kBlocked;
}

#define MANYRUN_SEIZE_AND_USE(form, is_plain, request)                               \
  MANYRUN_INSTRUCTION(Seize##form) { return SeizeUnits<is_plain>(at, vm, request); } \
  MANYRUN_INSTRUCTION(Use##form) { return UseUnits<is_plain>(at, vm, request, at.Number(at->e)); }
MANYRUN_SEIZE_AND_USE(, false, RequestOf(at, at.Number(at->c)))
MANYRUN_SEIZE_AND_USE(OneRanked, false, RequestOf(at, 1))
MANYRUN_SEIZE_AND_USE(OneOrGiveUp, true, PlainRequest(at, Timeout(at)))
MANYRUN_SEIZE_AND_USE(One, true, PlainRequest(at))
#undef MANYRUN_SEIZE_AND_USE

MANYRUN_INSTRUCTION(SeizeAny) {
  Resource::Request request = RequestOf(at, 1);
  if (!BeginBlockingCall(*at.process, 0, "hold a resource")) return Flow::kRaised;
  return NextOrBlocked(manyrun::vm::SeizeAny(vm, *at.process, at.List(at->a),
                                             at.In(at->c).pointer<Cell>(), request));
}

MANYRUN_INSTRUCTION(SeizeAll) {
  const Resource::Request request = RequestOf(at, 1);
  if (!BeginBlockingCall(*at.process, 0, "hold a resource")) return Flow::kRaised;
  return NextOrBlocked(manyrun::vm::SeizeAll(vm, *at.process, at.List(at->a),
                                             at.In(at->c).pointer<Cell>(), request));
}

MANYRUN_INSTRUCTION(LeaveWithAll) {
  ReleaseAll(vm, *at.process, at.List(at->a), at.In(at->b).pointer<Cell>(),
             static_cast<uint64_t>(at.Number(at->c)));
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(BeginUnless) {
  const double timeout = Timeout(at);
  if (at.In(at->a).Is(Value::Kind::kNone)) return at.Out(timeout);
  return at.Out(
      vm.world.unless_calls().Begin(*at.process, As<OneShotEvent>(at.In(at->a)), timeout));
}

MANYRUN_INSTRUCTION(EndUnless) {
  vm.world.unless_calls().End(*at.process);
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(SetBatchSize) {
  const double at_most = at.Number(at->a);
  const double at_least = at.In(at->b).is_number() ? at.Number(at->b) : at_most;
  if (!(at_most >= 0 && (IsWhole(at_most) || at_most == kInfinity))) {
    FailBadNumber("the size of a batch", "a whole number from 0 up, or inf", at_most);
  }
  if (!(at_least >= 0 && at_least <= at_most && IsWhole(at_least))) {
    FailBadNumber("`at_least`", "a whole number from 0 to the size of the batch", at_least);
  }
  vm.batch_size = {at_most, at_least};
  return Flow::kNext;
}

[[gnu::always_inline]] inline bool PutOrGet(const Cursor& at, Runtime& vm, Claim::Purpose purpose,
                                            double timeout) {
  auto& container = As<Container>(at.In(at->a));
  const double amount = at.Number(at->c);
  if (const double priority = at.Number(at->d); priority != 0) [[unlikely]] {
    return container.Request(*at.process, purpose, amount, NotNan("a priority", priority), timeout);
  }
  return purpose == Claim::Purpose::kPut
             ? container.Put(vm.scheduler(), *at.process, amount, timeout)
             : container.Get(vm.scheduler(), *at.process, amount, timeout);
}

// Defines a call that the top level may make too, provided that it is served at once. The
// expression `served` may use `process` and `timeout`.
#define MANYRUN_WAIT_FOR(name, how_long, served)                       \
  MANYRUN_INSTRUCTION(name) {                                          \
    Process& process = *at.process;                                    \
    const double timeout = how_long;                                   \
    if (!BeginBlockingCall(process, 0, nullptr)) return Flow::kRaised; \
    if (served) return Flow::kNext;                                    \
    if ((process.flags & Process::kScript) != 0) [[unlikely]] {        \
      FailAtTopLevel("wait, and this call cannot be served at once");  \
    }                                                                  \
    return Flow::kBlocked;                                             \
  }
#define MANYRUN_WAIT(name, served) MANYRUN_WAIT_FOR(name, Timeout(at), served)
#define MANYRUN_CALL(Object, method, ...) \
  As<Object>(at.In(at->a)).method(vm.scheduler(), process, __VA_ARGS__, timeout)
MANYRUN_WAIT(ContainerPut, PutOrGet(at, vm, Claim::Purpose::kPut, timeout))
MANYRUN_WAIT(ContainerGet, PutOrGet(at, vm, Claim::Purpose::kPlain, timeout))
MANYRUN_WAIT(StorePut,
             MANYRUN_CALL(Store, Put, at.In(at->c), NotNan("a priority", at.Number(at->d))))
MANYRUN_WAIT(StoreGet,
             MANYRUN_CALL(Store, Get, at->c != kNoFunction || at->d != kNoFunction, at.Result()))
MANYRUN_WAIT_FOR(ContainerPutPlain, kInfinity, MANYRUN_CALL(Container, Put, at.Number(at->c)))
MANYRUN_WAIT_FOR(ContainerGetPlain, kInfinity, MANYRUN_CALL(Container, Get, at.Number(at->c)))
MANYRUN_WAIT_FOR(StorePutPlain, kInfinity, MANYRUN_CALL(Store, Put, at.In(at->c), 0))
MANYRUN_WAIT_FOR(StoreGetPlain, kInfinity, MANYRUN_CALL(Store, Get, false, at.Result()))
MANYRUN_WAIT(StoreGetBatch,
             As<Store>(at.In(at->a))
                 .GetBatch(process, vm.batch_size, at->c != kNoFunction, at.Result(), timeout))
MANYRUN_WAIT(GetAny, manyrun::vm::GetAny(vm, process, at.List(at->a), timeout, at.Result()))
MANYRUN_WAIT(EventWait, As<OneShotEvent>(at.In(at->a)).Wait(process, at.Result(), timeout))
MANYRUN_WAIT(SignalWait, As<Signal>(at.In(at->a)).Wait(process, at.Result(), timeout))
MANYRUN_WAIT(Join, manyrun::vm::JoinAny(vm, process, std::array{at.In(at->a)}, timeout, nullptr))
MANYRUN_WAIT(JoinAny,
             manyrun::vm::JoinAny(vm, process, at.List(at->a).span(), timeout, at.Result()))
MANYRUN_WAIT(WaitUntil, vm.world.conditions().Wait(process, timeout))
#undef MANYRUN_CALL
#undef MANYRUN_WAIT_FOR
#undef MANYRUN_WAIT

}  // namespace manyrun::vm::instructions

#endif  // MANYRUN_ENGINE_VM_EXECUTE_BLOCKING_INSTRUCTIONS_H_
