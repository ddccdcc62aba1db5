#include "engine/process/process_scheduler.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace manyrun {

using State = Actor::State;

void ProcessScheduler::Reset(const RunSettings& settings, Evaluator& evaluator,
                             const TraceSink* sink) {
  evaluator_ = &evaluator;
  engine_.Reset();
  const uint64_t max_events = std::numeric_limits<int64_t>::max();
  engine_.SetEventLimit(static_cast<int64_t>(std::min(settings.max_events, max_events)))
      .IgnoreError();
  tracer_ = sink != nullptr ? std::make_unique<Tracer>(*sink, evaluator) : nullptr;
  work_.Reset(settings);
  first_ready_ = nullptr;
  serial_ = 0;
  process_limit_ = settings.limits.live_processes;
  records_ = 0;
  numbered_ = 0;
  types_.clear();
  budget_.Reset(settings.limits.memory_bytes, settings.memory);
  claims_.Reset();
  full_claims_.Reset();
  items_.Reset();
  to_serve_.clear();
}

Process& ProcessScheduler::NewProcessSlowPath(ProcessType& type, const Value* arguments) {
  auto* const reused = static_cast<Process*>(type.pool().Reuse());
  Process& process = Begin(reused != nullptr ? *reused : *ExtendPool(type), type, arguments);
  if (tracing()) process.flags = Process::kTraced;
  TraceStep(TraceKind::kSpawn, process);
  return process;
}

Process& ProcessScheduler::SpawnSlowPath(ProcessType& type, const Value* arguments) {
  Process& process = NewProcess(type, arguments);
  MakeReady(process);
  return process;
}

// Makes a new record. Every process leaves these fields as it found them, so a reused record does
// not need them set again.
Process* ProcessScheduler::ExtendPool(ProcessType& type) {
  if (type.pool().records() == 0) types_.push_back(&type);
  if (++records_ > process_limit_) CheckProcessLimit(type);
  auto* const process = new (type.pool().Extend()) Process{};
  process->frame = process->SlotOf(process->registers());
  process->type = &type;
  std::fill_n(process->registers(), type.shape().registers, Value(0.0));
  return process;
}

// The limit exists to bound memory, so it is checked only when a pool grows.
void ProcessScheduler::CheckProcessLimit(const ProcessType& type) {
  int64_t alive = 0;
  for (const ProcessType* other : types_) alive += other->alive();
  work_.Spend(std::ssize(types_));
  if (alive < process_limit_) return;
  int64_t namesakes = 0;
  for (const ProcessType* other : types_)
    namesakes += other->name == type.name ? other->alive() : 0;
  FailWithHint("processes start faster than they end: look for an overloaded resource",
               "more than the limit of {} processes are alive, {} of them in `{}`",
               static_cast<double>(process_limit_), static_cast<double>(namesakes), type.name);
}

void ProcessScheduler::QueueReady(Process& process) {
  engine_.ScheduleValid(now(), &process, kOrdinaryPhase);
}

void ProcessScheduler::Delay(Process& process, Actor& actor, double length) {
  process.duration = length;
  if (StartWork(process, actor, State::kDelaying, length)) ServePending();
}

void ProcessScheduler::StartWorkSlowPath(Process& process, Actor& actor, double length) {
  SetEvent(process, actor, length, kOrdinaryPhase);
  Trace(TraceKind::kWork, &process, kNoObject, length);
  if ((process.flags & Process::kPassedOver) == 0) return;
  // A holder can be evicted only while it works, so its resources must now look at their queues.
  for (Claim* claim = process.claims; claim != nullptr; claim = claim->older) {
    work_.Spend(1);
    claim->target->OnHolderStartsWork(process);
    ServeLater(*claim->target);
  }
  process.flags &= ~Process::kPassedOver;
}

void ProcessScheduler::WithdrawClaims(Process& process) {
  for (Claim** link = &process.claims; *link != nullptr;) {
    Claim& claim = **link;
    work_.Spend(1);
    if (claim.state != State::kHeld || claim.purpose == Claim::Purpose::kUse) {
      claim.target->Withdraw(claim);
      ServeLater(*claim.target);
      FreeClaim(*link);
    } else if (process.state == State::kPaused) {
      link = &claim.older;
    } else {
      // The rest are all held, because only eviction puts a waiting claim behind a held one.
      break;
    }
  }
}

void ProcessScheduler::SetPriority(Process& process, double priority) {
  if (process.state != State::kWaiting && process.state != State::kPaused) return;
  for (Claim* claim = process.claims; claim != nullptr; claim = claim->older) {
    work_.Spend(4);
    if (claim->state != State::kHeld) claim->target->SetPriority(*claim, priority);
  }
  ServePending();
}

void ProcessScheduler::ExpireWait(Process& process) {
  if (process.event() && engine_.queue().TimeOf(process.event()) == now()) return;
  CancelEvent(process);
  SetEvent(process, process, 0, kTimeoutPhase);
}

double ProcessScheduler::UnspentWork(const Process& process) const {
  if (process.state == State::kWaiting) {
    return process.claims->purpose == Claim::Purpose::kUse ? process.claims->duration : 0;
  }
  if (process.state != State::kPaused) return EndOfWork(process) - now();
  const Claim* claim = process.claims;
  while (claim->state != State::kRequeued) claim = claim->older;
  return claim->full().holding.work_left;
}

// In this order, because the work left is read from the claims, and then overwrites the time of the
// request, which they read as they are withdrawn.
void ProcessScheduler::EndWaitWith(Process& process, Raised raised) {
  const double unspent = UnspentWork(process);
  WithdrawClaims(process);
  process.Raise(raised, unspent);
}

void ProcessScheduler::Raise(Process& process, Raised raised) {
  EndWaitWith(process, raised);
  CancelEvent(process);
  MakeReady(process, State::kRaising);
}

void ProcessScheduler::TimeOut(Process& process) {
  Trace(TraceKind::kTimeout, &process);
  for (const Claim* claim = process.claims; claim != nullptr; claim = claim->older) {
    claim->target->CountTimeout();
    if (claim->older == nullptr || claim->older->purpose != Claim::Purpose::kAll) break;
  }
  EndWaitWith(process, Raised::kTimeout);
  process.state = State::kRunning;
  ServePending();
}

void ProcessScheduler::ServeLater(Waitable& waitable) {
  if (!std::exchange(waitable.to_serve_, true)) to_serve_.push_back(&waitable);
}

void ProcessScheduler::ServeAllPending() {
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile.
  for (size_t i = 0; i < to_serve_.size(); ++i) {
    to_serve_[i]->to_serve_ = false;
    to_serve_[i]->Serve();
  }
  to_serve_.clear();
}

void ProcessScheduler::WriteTrace(TraceKind kind, const Process* process, std::string_view object,
                                  double value, std::string_view text) {
  if (!tracer_->Needs(kind)) return;
  WriteTrace({.kind = kind, .object = object, .value = value, .text = text}, process);
}

void ProcessScheduler::WriteTrace(TraceEvent event, const Process* process) {
  event.time = now();
  tracer_->Write(event, process);
}

void ProcessScheduler::WriteTraceAt(double time, std::string_view text) {
  TraceEvent event = {.time = time, .kind = TraceKind::kChange, .text = text};
  tracer_->Write(event, nullptr);
}

}  // namespace manyrun
