#ifndef MANYRUN_ENGINE_PROCESS_PROCESS_SCHEDULER_H_
#define MANYRUN_ENGINE_PROCESS_PROCESS_SCHEDULER_H_

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <memory>
#include <new>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "engine/kernel/engine.h"
#include "engine/kernel/ordinal.h"
#include "engine/process/evaluator.h"
#include "engine/process/pool.h"
#include "engine/process/process.h"
#include "engine/process/process_type.h"
#include "engine/process/tracer.h"
#include "engine/process/work_counter.h"
#include "engine/replication/model_error.h"
#include "engine/replication/outcome.h"
#include "engine/replication/trace.h"

namespace manyrun {

// The order of events within one instant. These are used as the kernel's priorities.
enum Phase : int { kStepPhase, kAfterStepsPhase, kOrdinaryPhase, kConditionPhase, kTimeoutPhase };

// Prefetches the memory that the actor's event will touch. The kernel calls this when many events
// are pending, since their records are then unlikely to be in the cache.
[[gnu::always_inline]] inline void PrefetchRelated(Actor* actor) {
  constexpr int kRegistersToFollow = 4;
  if (actor->state == Actor::State::kHeld) {
    const Process* const process = static_cast<Claim*>(actor)->process;
    __builtin_prefetch(process);
    __builtin_prefetch(process + 1);
  } else if (actor->state == Actor::State::kDelaying) {
    auto& process = *static_cast<Process*>(actor);
    if (process.claims != nullptr) __builtin_prefetch(process.claims);
    if ((process.flags & Process::kHasHandle) != 0) return __builtin_prefetch(process.handle);
    for (int i = std::min(process.type->shape().registers, kRegistersToFollow); i-- > 0;) {
      const Value value = process.registers()[i];
      if (value.Is(Value::Kind::kCell)) __builtin_prefetch(value.pointer<void>());
    }
  }
}

// Moves processes through their states: spawning, working, waiting, giving up and ending.
//
// Most of it is inline, so that it is compiled into the event loop. The fast paths are written to
// make no function calls, since a call would make them save and restore registers. Anything rare
// goes to a slow path in the .cc file.
class ProcessScheduler {
 public:
  // Prepares for a new replication. Each ProcessType must be reset too. `sink` may be null.
  void Reset(const RunSettings& settings, Evaluator& evaluator, const TraceSink* sink);

  Engine<Actor*>& engine() { return engine_; }
  const Engine<Actor*>& engine() const { return engine_; }
  double now() const { return engine_.Now(); }
  WorkCounter& work() { return work_; }
  MemoryBudget& budget() { return budget_; }
  Pool& item_pool() { return items_; }
  Evaluator& evaluator() { return *evaluator_; }

  // Makes a process for the caller to run at once, without an event of its own.
  [[gnu::always_inline]] Process& NewProcess(ProcessType& type, const Value* arguments) {
    if (!CanBeginQuickly(type)) [[unlikely]] {
      return NewProcessSlowPath(type, arguments);
    }
    return Begin(*static_cast<Process*>(type.pool().Reuse()), type, arguments);
  }

  // Makes a process, and puts it behind those that are ready to run.
  [[gnu::always_inline]] Process& Spawn(ProcessType& type, const Value* arguments) {
    // Everything that needs a function call is left to the slow path.
    if (!CanBeginQuickly(type) || engine_.MayHaveEventNow()) [[unlikely]] {
      return SpawnSlowPath(type, arguments);
    }
    Process& process = Begin(*static_cast<Process*>(type.pool().Reuse()), type, arguments);
    process.state = Actor::State::kReady;
    AppendReady(process);
    return process;
  }

  // Frees the record of a process that has ended. It must have no claims and no handle.
  [[gnu::always_inline]] void End(Process& process) {
    assert(process.claims == nullptr && (process.flags & Process::kHasHandle) == 0);
    TraceStep(TraceKind::kEnd, process);
    ProcessType& type = *process.type;
    type.CountEnd(now(), process.born);
    process.state = Actor::State::kFree;
    process.flags = 0;
    type.pool().Free(&process);
  }

  // Schedules the process to run now, after whatever is already due. If no event is due now, it
  // goes to the ready list, which is cheaper than the event queue and is always emptied first.
  [[gnu::always_inline]] void MakeReady(Process& process,
                                        Actor::State state = Actor::State::kReady) {
    process.state = state;
    if (engine_.MayHaveEventNow()) [[unlikely]] {
      return QueueReady(process);
    }
    AppendReady(process);
  }

  bool has_ready() const { return first_ready_ != nullptr; }

  // Takes the first ready process, which must exist. Returns null if the engine stops instead.
  [[gnu::always_inline]] Process* TakeReady() {
    if (!engine_.CountEvent()) return nullptr;
    Process& ready = *first_ready_;
    first_ready_ = ready.next_ready;
    return &ready;
  }

  // Takes the next event, and returns its actor, or null if the engine stops instead. With
  // kFastPathOnly, it also returns null in any unusual case. No process may be ready.
  template <bool kFastPathOnly>
  [[gnu::always_inline]] Actor* TakeActor(const double& horizon) {
    Actor* actor = nullptr;
    const auto take = [&actor](const Event<Actor*>& event) __attribute__((always_inline)) {
      if (event.payload == nullptr) __builtin_unreachable();  // Spares the caller a second test.
      actor = event.payload;
    };
    kFastPathOnly ? engine_.NextFastPath(horizon, take) : engine_.Next(horizon, take);
    return actor;
  }

  // These start or resume work. They return whether the caller must call ServePending.
  bool StartDelay(Process& process, double length) {
    return StartWork(process, process, Actor::State::kDelaying, length);
  }
  [[gnu::always_inline]] bool StartUse(Process& process, Claim& claim, double length) {
    return StartWork(process, claim, Actor::State::kUsing, length);
  }

  // `length` is 0 or more. `actor` is the process, or else its newest claim with its
  // `resume_after_release` set, which the event that ends the delay then releases.
  void Delay(Process& process, Actor& actor, double length);

  // The usual case of Delay, in which the process has no flag that bears on it, and the delay ends
  // at a later, finite time. In any other it returns false, and does nothing. `length` may be any
  // number. `recurs` is a hint that the process is a source of work for others: see
  // EventQueue::PushRecurring.
  [[gnu::always_inline]] bool DelayFastPath(Process& process, Actor& actor, double length,
                                            bool recurs) {
    const double end = now() + length;
    if ((process.flags & ~(Process::kHasHandle | Process::kLostUnits)) != 0 ||
        !IsFiniteFromZero(end) || !(end > now())) [[unlikely]] {
      return false;
    }
    SetEventAt(process, actor, end, kOrdinaryPhase, recurs);
    process.state = Actor::State::kDelaying;
    process.duration = length;
    return true;
  }

  // When the process's work ends. It must be working.
  double EndOfWork(const Process& process) const {
    return process.event() ? engine_.queue().TimeOf(process.event()) : kInfinity;
  }

  // Whether NewClaim can take a record from the free list, and so will make no function call.
  template <typename Kind>
  bool has_free_claim() {
    return ClaimPool(std::is_same_v<Kind, FullClaim>).has_freed();
  }

  // Adds a Claim or a FullClaim to the process's list. The caller sets its state, and any other
  // fields that it needs.
  template <typename Kind = Claim>
  [[gnu::always_inline]] Kind& NewClaim(Process& process, Waitable& target,
                                        Claim::Purpose purpose) {
    constexpr bool kIsFull = std::is_same_v<Kind, FullClaim>;
    Kind& claim = *new (ClaimPool(kIsFull).Allocate()) Kind;
    claim.purpose = purpose;
    claim.is_full = kIsFull;
    claim.older = process.claims;
    claim.process = &process;
    claim.target = &target;
    process.claims = &claim;
    return claim;
  }

  // `link` is the pointer to the claim in its process's list.
  void FreeClaim(Claim*& link) { FreeClaim(link, *link, link->is_full); }

  // The same, for a caller that already knows the claim and its kind.
  [[gnu::always_inline]] void FreeClaim(Claim*& link, Claim& claim, bool is_full) {
    assert(link == &claim && claim.is_full == is_full);
    link = claim.older;
    ClaimPool(is_full).Free(&claim);
  }

  uint64_t NextSerial() { return ++serial_; }

  // Blocks a process on the claims that it has just made. `what` names the object for the trace.
  [[gnu::always_inline]] void Block(Process& process, double timeout,
                                    const std::string_view& what) {
    BlockUntraced(process, timeout);
    Trace(TraceKind::kWait, &process, what);
  }
  [[gnu::always_inline]] void BlockUntraced(Process& process, double timeout) {
    process.state = Actor::State::kWaiting;
    // SetEvent also handles infinity, but this test folds away at compile time if there is no
    // timeout.
    if (timeout == kInfinity) {
      process.event_serial = 0;
    } else {
      SetEvent(process, process, timeout, kTimeoutPhase);
    }
  }

  // Cancels the timeout or the end of work, if there is one.
  [[gnu::always_inline]] void CancelEvent(Process& process) {
    if (process.event_serial != 0) engine_.Cancel(process.event());
  }

  // Ends the wait of a process whose claims have been served or withdrawn.
  [[gnu::always_inline]] void Wake(Process& process) {
    CancelEvent(process);
    MakeReady(process);
  }

  // Withdraws the claims that the process is waiting on, any `use` in progress, and any claims that
  // were evicted. It keeps the other units that it holds.
  void WithdrawClaims(Process& process);

  // Withdraws the other claims of a wait for any of several things, once one of those has served
  // it. It is for things where leaving the queue lets nobody else in.
  void LeaveQueues(Process& process) {
    while (process.claims != nullptr && process.claims->state == Actor::State::kQueued) {
      process.claims->target->Withdraw(*process.claims);
      FreeClaim(process.claims);
    }
  }

  // Changes the priority of whatever the process is waiting for, and serves those queues.
  void SetPriority(Process& process, double priority);

  // Makes the timeout of a waiting process fall due now.
  void ExpireWait(Process& process);

  // Wakes a blocked process with an exception. It runs before any process that its withdrawal lets
  // in.
  void Raise(Process& process, Raised raised);

  // Handles the process's timeout event. The process raises Timeout as soon as this returns.
  void TimeOut(Process& process);

  // Serving one object can make another able to serve. These turn that recursion into a loop over a
  // work list. Whoever may have called ServeLater must call ServePending afterwards.
  void ServeLater(Waitable& waitable);
  void ServePending() {
    if (!to_serve_.empty()) [[unlikely]] {
      ServeAllPending();
    }
  }

  bool tracing() const { return tracer_ != nullptr; }
  bool traces(TraceKind kind) const { return tracing() && tracer_->Wants(kind); }
  Tracer& tracer() const { return *tracer_; }

  [[gnu::always_inline]] void Trace(TraceKind kind, const Process* process,
                                    const std::string_view& object = kNoObject, double value = 0) {
    if (tracing()) [[unlikely]] {
      WriteTrace(kind, process, object, value);
    }
  }

  // As Trace, for the steps that every process takes. It tests the process's flags, which are
  // usually in a register already.
  [[gnu::always_inline]] void TraceStep(TraceKind kind, const Process& process) {
    if ((process.flags & Process::kTraced) != 0) [[unlikely]] {
      WriteTrace(kind, &process, {}, 0);
    }
  }

  // These must be called only while tracing.
  [[gnu::cold]] void WriteTrace(TraceKind kind, const Process* process, std::string_view object,
                                double value, std::string_view text = {});
  void WriteTrace(TraceEvent event, const Process* process);  // It fills in the time.
  void WriteTraceAt(double time, std::string_view text);

 private:
  friend struct FieldsForMachineCode;
  static constexpr std::string_view kNoObject{};

  bool CanBeginQuickly(const ProcessType& type) const {
    return type.pool().has_freed() && !tracing();
  }

  [[gnu::always_inline]] Process& Begin(Process& process, ProcessType& type,
                                        const Value* arguments) {
    const double time = now();
    type.CountStart(time);
    const void* const entry = type.shape().entry;
    const size_t arity = type.shape().arity;
    process.state = Actor::State::kRunning;
    process.resume = entry;
    process.born = time;
    for (size_t i = 0; i < arity; ++i) process.registers()[i] = arguments[i];
    if (type.shape().is_numbered) [[unlikely]] {
      process.registers()[type.shape().registers - 1] = Value(++numbered_);
    }
    return process;
  }

  [[gnu::always_inline]] void AppendReady(Process& process) {
    process.next_ready = nullptr;
    if (first_ready_ == nullptr) [[likely]] {
      first_ready_ = &process;
    } else {
      last_ready_->next_ready = &process;
    }
    last_ready_ = &process;
  }

  [[gnu::always_inline]] void SetEventAt(Process& process, Actor& actor, double time, Phase phase,
                                         bool recurs = false) {
    const EventId event = recurs ? engine_.ScheduleRecurring(time, &actor, phase)
                                 : engine_.ScheduleValid(time, &actor, phase);
    process.event_serial = event.serial;
    process.event_node = event.node;
  }

  [[gnu::always_inline]] void SetEvent(Process& process, Actor& actor, double delay, Phase phase) {
    if (const double time = now() + delay; IsFiniteFromZero(time)) [[likely]] {
      SetEventAt(process, actor, time, phase);
    } else {
      process.event_serial = 0;
    }
  }

  [[gnu::always_inline]] bool StartWork(Process& process, Actor& actor, Actor::State state,
                                        double length) {
    process.state = state;
    if ((process.flags & (Process::kPassedOver | Process::kTraced)) != 0) [[unlikely]] {
      StartWorkSlowPath(process, actor, length);
      return true;
    }
    SetEvent(process, actor, length, kOrdinaryPhase);
    return false;
  }

  Pool& ClaimPool(bool is_full) { return is_full ? full_claims_ : claims_; }

  Process& NewProcessSlowPath(ProcessType& type, const Value* arguments);
  Process& SpawnSlowPath(ProcessType& type, const Value* arguments);
  Process* ExtendPool(ProcessType& type);
  void CheckProcessLimit(const ProcessType& type);
  void QueueReady(Process& process);
  void StartWorkSlowPath(Process& process, Actor& actor, double length);
  double UnspentWork(const Process& process) const;
  void EndWaitWith(Process& process, Raised raised);
  void ServeAllPending();

  std::unique_ptr<Tracer> tracer_;
  Process* first_ready_ = nullptr;
  Process* last_ready_ = nullptr;  // Stale while there is no first.
  uint64_t serial_ = 0;
  MemoryBudget budget_;
  Pool claims_{sizeof(Claim), budget_};
  Pool full_claims_{sizeof(FullClaim), budget_};
  Pool items_{sizeof(StoreItems::Item), budget_};
  std::vector<Waitable*> to_serve_;
  Engine<Actor*> engine_;
  WorkCounter work_{engine_};
  int64_t process_limit_ = 0;
  int64_t records_ = 0;  // How many process records exist, including free ones.
  double numbered_ = 0;
  std::vector<const ProcessType*> types_;  // The types that have any records.
  Evaluator* evaluator_ = nullptr;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_PROCESS_PROCESS_SCHEDULER_H_
