#include "engine/objects/resource.h"

#include <cstddef>
#include <optional>

#include "engine/objects/joint_requests.h"

namespace manyrun {

Resource::Resource(ProcessScheduler& scheduler, Conditions& conditions, const Options& options)
    : Observable(scheduler, conditions),
      nominal_capacity_(options.schedule ? options.schedule->value() : options.capacity),
      schedule_(options.schedule),
      preemption_(options.preemption),
      overtime_(options.overtime) {
  CheckCapacity(nominal_capacity_);
  capacity_ = max_units_ = nominal_capacity_;
  if (options.schedule != nullptr) {
    if (const auto others = options.schedule->driven(); !others.empty()) {
      max_units_ = others.front()->max_units_;
    } else {
      for (const Schedule::Step& step : options.schedule->steps()) {
        CheckCapacity(step.value);
        max_units_ = std::max(max_units_, step.value);
      }
    }
    options.schedule->Drive(*this);
  }
  if (options.may_grow) max_units_ = kInfinity;
  if (preempts() || !options.overtime || options.may_go_down) {
    AddWatcher(kWatchedByEviction);
    evictor_ = std::make_unique<Evictor>(*this, scheduler);
  }
  if (options.lists_holders) {
    AddWatcher(kWatchedByLists);
    holdings_ = std::make_unique<decltype(holdings_)::element_type>();
  }
  if (evicts() || max_units_ < 1 || options.is_ranked || options.lists_holders) {
    AddWatcher(kWatchedByRanking);
  }
}

void Resource::CheckCapacity(double capacity) {
  if (!(capacity >= 0 && (IsWhole(capacity) || capacity == kInfinity))) {
    Fail("a resource's capacity must be a whole number from 0 up, or inf, but is {}", capacity);
  }
}

double Resource::PeakCapacity() const {
  double peak = nominal_capacity_;
  if (schedule_ == nullptr) return peak;
  for (const Schedule::Step& step : schedule_->steps()) {
    if (schedule_->repeats() || step.time > scheduler_.now()) peak = std::max(peak, step.value);
  }
  return peak;
}

void Resource::SetCapacity(double capacity) {
  CheckCapacity(capacity);
  nominal_capacity_ = capacity;
  ServeNow();
}

void Resource::Down() {
  ++downs_;
  ServeNow();
}

void Resource::Up() {
  --downs_;
  ServeNow();
}

void Resource::FollowSchedule(double capacity) {
  nominal_capacity_ = capacity;
  ApplyCapacity();
  scheduler_.ServeLater(*this);
}

void Resource::AccumulateUse() {
  Activate();
  AccumulateUse(scheduler_);
}

void Resource::AccumulateQueue() {
  Activate();
  meter_.AccumulateQueue(scheduler_.now(), QueueLength());
}

bool Resource::SubmitSlowPath(Process& process, double amount, double priority, double timeout,
                              Value* result, Claim::Purpose purpose, double duration) {
  const Request request = {amount, priority, timeout, result};
  if (watchers() == kWatchedByRanking) {
    return Submit<Mode::kRanked>(scheduler_, process, request, purpose, duration);
  }
  Activate();
  return Submit<Mode::kAny>(scheduler_, process, request, purpose, duration);
}

void Resource::Enqueue(FullClaim& claim) {
  AccumulateQueue();
  queue_.Insert(claim);
}

void Resource::Dequeue(Claim& claim) {
  AccumulateQueue();
  queue_.Remove(claim);
}

void Resource::ReleaseWatched(Process& process) {
  if (watchers() != kWatchedByRanking) return ReleaseAndServe(process);
  ReleaseIn<Mode::kRanked>(scheduler_, process, *process.claims);
}

void Resource::ReleaseAndServe(Process& process) {
  Claim& claim = *process.claims;
  const double amount = AmountOf(claim);
  // A handover on the fast path does not accumulate, so this one must not either. Otherwise a trace
  // or a condition would change the rounding of the sums.
  const Claim* const next = first_in_queue();
  Activate();
  if (evicts() || next == nullptr || joint_count_ > 0 || !HandsOver<Mode::kAny>(amount, *next)) {
    AccumulateUse();
  }
  GiveBack(claim, amount);
  scheduler_.FreeClaim(process.claims);
  ServeQueue();
  scheduler_.ServePending();
}

[[gnu::always_inline]] inline void Resource::CutOffWork() {
  if (MustCutOffWork()) {
    evictor_->ChooseVictims(busy_ - capacity_, std::nullopt);
    EvictVictims(cutoff_);
  }
}

// Tries to serve the head of the queue. Returns whether that served anyone.
[[gnu::always_inline]] inline bool Resource::GrantOrEvict() {
  const FullClaim& claim = first_in_queue()->full();
  if (!Fits(claim.amount)) {
    if (!preempts() || claim.amount > capacity_ ||
        !evictor_->HasHolderLessUrgentThan(claim.priority)) {
      return false;
    }
    if (!evictor_->ChooseVictims(busy_ + claim.amount - capacity_, claim.priority)) {
      evictor_->SpareVictims();
      return false;
    }
    if (Resource* const idle = FindIdleAlternative(claim)) {
      evictor_->SpareVictims();
      idle->AccumulateUse();
      idle->GrantFirst();
      scheduler_.ServeLater(*idle);
      return true;
    }
    EvictVictims(preemption_);
  }
  GrantFirst();
  return true;
}

void Resource::ServeQueue() {
  if (evicts()) CutOffWork();
  if (joint_count_ > 0) [[unlikely]] {
    return joint_requests_->ServeLater(*this);
  }
  if (evicts()) {
    while (QueueLength() > 0 && GrantOrEvict()) {
    }
    return;
  }
  while (Fits(1) && QueueLength() > 0 && Fits(AmountOf(*first_in_queue()))) GrantFirst();
}

bool Resource::ServeFirst() {
  AccumulateUse();
  return GrantOrEvict();
}

void Resource::CountJointRequest(JointRequests& requests, int change) {
  AddWatcher(kWatchedByLists);
  joint_requests_ = &requests;
  AccumulateQueue();
  joint_count_ += change;
  if (joint_count_ == 0 && holdings_ == nullptr && membership_ == nullptr) {
    RemoveWatcher(kWatchedByLists);
  }
  Changed();
}

void Resource::GrantPart(Claim& part, double waited) {
  AccumulateUse();
  busy_ += AmountOf(part);
  meter_.CountGrant(waited);
  part.purpose = Claim::Purpose::kPlain;
  HoldWatched(part);
  part.state = State::kHeld;
}

void Resource::EvictVictims(Preemption how) {
  for (Process* victim : evictor_->victims()) {
    FullClaim& lead = evictor_->Suspend(*victim, how == Preemption::kRestart);
    busy_ -= lead.amount;
    meter_.CountEviction();
    Trace(TraceKind::kEvict, lead, lead.amount);
    if (how != Preemption::kDrop) Trace(TraceKind::kRequest, lead, lead.amount);
    Enqueue(lead);
    if (how == Preemption::kDrop) scheduler_.Raise(*victim, Raised::kPreempted);
    Changed();
  }
}

// Serves the head of the queue, which may be a new request or an evicted holder.
void Resource::GrantFirst() {
  Claim& claim = *first_in_queue();
  if (claim.target != this) Adopt(claim);
  if (claim.state != State::kRequeued) {
    Grant(scheduler_, claim);
    return;
  }
  FullClaim& lead = claim.full();
  Dequeue(lead);
  busy_ += lead.amount;
  Trace(TraceKind::kGrant, lead, lead.amount);
  evictor_->RestoreHoldings(lead);
  Changed();
  evictor_->ResumeWork(lead);
}

// A seize_any evicts only as a last resort. Another of its resources may be able to serve it at
// this same instant, because it is due to join that queue now, or because both have just changed
// shift. Returns the first such resource that has room for the head of its queue, or null.
Resource* Resource::FindIdleAlternative(const Claim& claim) {
  if (claim.purpose != Claim::Purpose::kAny || claim.state != State::kQueued) return nullptr;
  for (Claim* option = claim.process->claims; option != nullptr && option->state != State::kHeld;
       option = option->older) {
    scheduler_.work().SpendWithoutPause(1);
    Resource& other = *static_cast<Resource*>(option->target);
    if (!other.Fits(1)) continue;
    if (option->state == State::kLate) {
      const EventId joining = option->full().joining;
      if (!joining || scheduler_.engine().queue().TimeOf(joining) > scheduler_.now()) continue;
      scheduler_.engine().Cancel(joining);
      other.JoinQueue(option->full());
    }
    if (other.joint_count_ > 0 && other.joint_requests_->FindServable(other) != nullptr) continue;
    if (other.Fits(AmountOf(*other.first_in_queue()))) return &other;
  }
  return nullptr;
}

void Resource::OnHolderStartsWork(Process& holder) {
  if (evicts()) evictor_->Rerank(holder);
}

void Resource::ApplyCapacity() {
  AccumulateUse();
  capacity_ = downs_ > 0 ? 0 : nominal_capacity_;
  Changed();
}

void Resource::ServeNow() {
  ApplyCapacity();
  Serve();
  scheduler_.ServePending();
}

void Resource::Serve() {
  if (QueueLength() == 0 && busy_ <= capacity_) return;
  AccumulateUse();
  ServeQueue();
}

void Resource::FailNeverGranted(double amount) const {
  Fail("this asks for {} of `{}`, which never has more than {}", amount, name, max_units_);
}

bool Resource::ServeNewClaim(const Claim& claim) {
  const Process& process = *claim.process;
  Serve();
  scheduler_.ServePending();
  // A use that was granted may have been evicted since, or even dropped.
  return process.state != State::kRunning || claim.state == State::kHeld;
}

bool Resource::SeizeIfFree(Process& process, const Request& request) {
  if (!Fits(1)) return false;
  const Claim* const first = first_in_queue();
  if (first != nullptr && request.priority >= PriorityOf(*first)) return false;
  Seize(scheduler_, process, request);
  *request.result = Value(Value::Kind::kObject, static_cast<Meter*>(this));
  return true;
}

bool Resource::SeizeAny(Process& process, std::span<const Option> options, const Request& request) {
  ProcessScheduler& scheduler = options.front().resource->scheduler_;
  for (const auto [resource, after] : options) {
    if (after == 0 && resource->SeizeIfFree(process, request)) return true;
  }
  if (std::ranges::all_of(options, [](const Option& o) { return o.resource->max_units_ < 1; })) {
    options.front().resource->FailNeverGranted(1);
  }

  // Process::claims is newest first, so the claims are made in reverse to leave them in order.
  const uint64_t serial = scheduler.NextSerial();
  for (size_t i = options.size(); i-- > 0;) {
    Resource& resource = *options[i].resource;
    resource.AddWatcher(kWatchedByRanking);
    Claim& claim = resource.NewFullClaim(scheduler, process, request, Claim::Purpose::kAny, serial);
    claim.result_slot = process.SlotOf(request.result);
  }
  process.since = scheduler.now();
  Claim* claim = process.claims;
  options.front().resource->Trace(TraceKind::kRequest, *claim, 1);
  for (const auto [resource, after] : options) {
    if (after == 0) {
      resource->JoinQueue(claim->full());
    } else {
      const double time = scheduler.now() + after;
      claim->state = State::kLate;
      claim->full().joining = time < kInfinity
                                  ? scheduler.engine().ScheduleValid(time, claim, kOrdinaryPhase)
                                  : EventId();
    }
    claim = claim->older;
  }
  scheduler.ServePending();
  if (process.claims->state == State::kHeld) return true;
  scheduler.Block(process, request.timeout, options.front().resource->name);
  return false;
}

void Resource::JoinQueue(FullClaim& option) {
  option.state = State::kQueued;
  Enqueue(option);
  Changed();
  scheduler_.ServeLater(*this);
}

void Resource::JoinLate(FullClaim& claim) {
  JoinQueue(claim);
  scheduler_.ServePending();
}

void Resource::LeaveOtherQueues(Claim& granted) {
  Process& process = *granted.process;
  granted.result() = Value(Value::Kind::kObject, static_cast<Meter*>(this));
  // WithdrawClaims stops at the first held claim, so the granted one is unlinked while it runs.
  Claim** link = &process.claims;
  while (*link != &granted) link = &(*link)->older;
  *link = granted.older;
  scheduler_.WithdrawClaims(process);
  granted.older = std::exchange(process.claims, &granted);
}

void Resource::ReleasePieces(Process& process, double amount, bool allow_for_loss) {
  GiveBackPieces(process, amount, allow_for_loss, 0);
  Serve();
  scheduler_.ServePending();
}

void Resource::ReleaseRest(Process& process, double amount, uint64_t first_serial) {
  GiveBackPieces(process, amount, /*allow_for_loss=*/true, first_serial);
  scheduler_.ServeLater(*this);
}

void Resource::GiveBackPieces(Process& process, double amount, bool allow_for_loss,
                              uint64_t first_serial) {
  AccumulateUse();
  double left = amount;
  for (Claim** link = &process.claims; *link != nullptr && left > 0;) {
    Claim& claim = **link;
    scheduler_.work().SpendWithoutPause(1);
    if (claim.target != this || (first_serial > 0 && claim.full().serial < first_serial)) {
      link = &claim.older;
      continue;
    }
    const double piece = std::min(left, AmountOf(claim));
    const double kept = AmountOf(claim) - piece;
    left -= piece;
    GiveBack(claim, piece);
    if (kept == 0) {
      scheduler_.FreeClaim(*link);
    } else {
      claim.full().amount = kept;
    }
  }
  if (left > 0 && !(allow_for_loss && (process.flags & Process::kLostUnits) != 0)) {
    FailWithHint(
        "only the process that holds units can release them: pass them on with `hand_over`, or use "
        "a Container",
        "this releases {} of `{}`, but the process holds {}", amount, name, amount - left);
  }
}

void Resource::SetPriority(Claim& claim, double priority) {
  if (claim.purpose == Claim::Purpose::kAll) {
    joint_requests_->SetPriority(claim, priority);
  } else {
    const bool is_in_queue = claim.state == State::kQueued || claim.state == State::kRequeued;
    if (is_in_queue) queue_.Remove(claim);
    claim.full().priority = priority;
    if (is_in_queue) queue_.Insert(claim.full());
  }
  Changed();
  scheduler_.ServeLater(*this);
}

void Resource::Withdraw(Claim& claim) {
  switch (claim.state) {
    case State::kLate:
      scheduler_.engine().Cancel(claim.full().joining);
      break;
    case State::kHeld:
      Trace(TraceKind::kCutShort, claim, AmountOf(claim));
      AccumulateUse();
      GiveBack(claim, AmountOf(claim));
      break;
    case State::kSuspended:
      claim.process->flags |= Process::kLostUnits;
      if (holdings_ != nullptr) UnlistHolding(claim);
      break;
    case State::kRequeued:
      claim.process->flags |= Process::kLostUnits;
      if (holdings_ != nullptr) UnlistHolding(claim);
      [[fallthrough]];
    default:
      if (claim.purpose == Claim::Purpose::kAll) return joint_requests_->Withdraw(claim);
      Dequeue(claim);
      Changed();
  }
}

void Resource::HoldWatched(Claim& claim) {
  if (evicts()) evictor_->AddHolding(claim.full());
  if (holdings_ != nullptr) [[unlikely]] {
    if (!evicts()) claim.full().holding.granted = scheduler_.NextSerial();
    ListHolding(claim.full());
  }
  Trace(TraceKind::kGrant, claim, AmountOf(claim));
  Changed();
}

// Frees `amount` of a claim that is held. If that is all of it, the caller then frees the claim.
void Resource::GiveBack(Claim& claim, double amount) {
  busy_ -= amount;
  if (evicts() && amount == claim.full().amount) evictor_->RemoveHolding(claim.full());
  if (holdings_ != nullptr && amount == claim.full().amount) UnlistHolding(claim);
  Trace(TraceKind::kRelease, claim, amount);
  Changed();
}

void Resource::WriteTrace(TraceKind kind, const Claim& claim, double amount) {
  scheduler_.WriteTrace({.kind = kind,
                         .object = name,
                         .value = amount,
                         .resource = this,
                         .priority = PriorityOf(claim)},
                        claim.process);
}

void Resource::TraceGauges() {
  const ResourceMeter::Load now = load();
  const auto tell = [&](const char* what, double value, double told) {
    if (value != told) scheduler_.WriteTrace(TraceKind::kGauge, nullptr, name, value, what);
  };
  tell("capacity", now.capacity, traced_.capacity);
  tell("busy", now.busy, traced_.busy);
  tell("queue", now.queue, traced_.queue);
  traced_ = now;
}

}  // namespace manyrun
