// The part of Resource that takes units away from their holders, and gives them back.

#include <algorithm>

#include "engine/objects/resource.h"

namespace manyrun {
namespace {

bool IsOnlyClaim(const Claim& claim) { return claim.process->claims->older == nullptr; }

}  // namespace

template <typename Visit>
void Resource::ForEachHeld(const Process& process, Visit visit) const {
  for (Claim* claim = process.claims; claim != nullptr; claim = claim->older) {
    if (claim->target == this && claim->state == State::kHeld) visit(claim->full());
    if (claim->older == nullptr) [[likely]] {
      return;
    }
    scheduler_.work().SpendWithoutPause(1);
  }
}

// A holder is listed under a rank that its claims decide, so it is unlisted while they change.
void Resource::ListHolder(const Process& process) {
  FullClaim* lead = nullptr;
  uint64_t latest_grant = 0;
  ForEachHeld(process, [&](FullClaim& claim) {
    if (lead == nullptr || claim.priority < lead->priority) lead = &claim;
    latest_grant = std::max(latest_grant, claim.holding.granted);
  });
  if (lead == nullptr) return;
  lead->holding.latest_grant = latest_grant;
  holders_->Insert(*lead);
}

// At a grant, or a regrant, of the claim.
void Resource::ListNewHolding(FullClaim& claim) {
  claim.state = State::kHeld;
  claim.holding.granted = claim.holding.latest_grant = scheduler_.NextSerial();
  if (IsOnlyClaim(claim)) [[likely]] {
    return holders_->InsertLatest(claim);
  }
  claim.position = HolderRanking::kNowhere;
  OnHolderStartsWork(*claim.process);
}

// As the claim is given back.
void Resource::UnlistHolding(FullClaim& claim) {
  if (claim.position != HolderRanking::kNowhere) holders_->Remove(claim);
  claim.state = State::kWithdrawn;
  if (!IsOnlyClaim(claim)) OnHolderStartsWork(*claim.process);
}

// Returns the units that it holds.
double Resource::UnlistHolder(const Process& process) {
  double units = 0;
  ForEachHeld(process, [&](FullClaim& claim) {
    if (claim.position != HolderRanking::kNowhere) holders_->Remove(claim);
    units += claim.amount;
  });
  return units;
}

void Resource::OnHolderStartsWork(Process& holder) {
  if (!evicts_) return;
  UnlistHolder(holder);
  ListHolder(holder);
}

bool Resource::IsEvictable(const Process& process) const {
  return (process.state == State::kDelaying || process.state == State::kUsing) &&
         scheduler_.EndOfWork(process) > scheduler_.now();
}

void Resource::ServeAndEvict() {
  if (busy_ > capacity_ && (downs_ > 0 || !overtime_)) {
    FindVictims(busy_ - capacity_, std::nullopt);
    for (Process* victim : victims_) Evict(*victim, Preemption::kResume);
  }
  while (!queue_.empty()) {
    FullClaim* const claim = &queue_.first().full();
    if (!Fits(claim->amount)) {
      if (preemption_ == Preemption::kNever || claim->amount > capacity_ || holders_->empty() ||
          holders_->first().full().priority <= claim->priority) {
        return;
      }
      const bool can_evict = FindVictims(busy_ + claim->amount - capacity_, claim->priority);
      Resource* const idle = can_evict ? FindIdleAlternative(*claim) : nullptr;
      if (!can_evict || idle != nullptr) {
        for (Process* spared : victims_) ListHolder(*spared);
        if (idle == nullptr) return;
        idle->AccumulateUse(scheduler_);
        idle->GrantFirst();
        scheduler_.ServeLater(*idle);
        continue;
      }
      for (Process* victim : victims_) Evict(*victim, preemption_);
    }
    GrantFirst();
  }
}

void Resource::GrantFirst() {
  Claim& claim = queue_.first();
  if (claim.state == State::kRequeued) {
    Regrant(claim.full());
  } else {
    Grant(scheduler_, claim);
  }
}

// A seize_any evicts only as a last resort. Another of its resources may be about to serve it at
// this same instant: it may be due to join that queue now, or both may have had a change of shift.
// Returns the first of those that has room for the head of its queue, if any.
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
    if (other.Fits(AmountOf(other.queue_.first()))) return &other;
  }
  return nullptr;
}

// Moves holders to the victims until they hold `units`, and returns whether they do.
bool Resource::FindVictims(double units, std::optional<double> less_urgent_than) {
  victims_.clear();
  while (const Claim* const lead = holders_->front()) {
    if (less_urgent_than && lead->full().priority <= *less_urgent_than) break;
    Process* const holder = lead->process;
    scheduler_.work().SpendWithoutPause(4);
    const double held = UnlistHolder(*holder);
    if (!IsEvictable(*holder)) {
      holder->flags |= Process::kPassedOver;
      continue;
    }
    victims_.push_back(holder);
    units -= held;
    if (units <= 0) return true;
  }
  return false;
}

void Resource::Evict(Process& victim, Preemption how) {
  const double units = UnlistHolder(victim);
  busy_ -= units;
  meter_.CountEviction();
  scheduler_.Trace(TraceKind::kEvict, &victim, name, units);

  // Its most urgent claim queues for all the units, in its original place.
  FullClaim* lead = nullptr;
  for (Claim* claim = victim.claims; claim != nullptr; claim = claim->older) {
    if (claim->target != this) continue;
    claim->state = State::kSuspended;
    if (lead == nullptr || WaitQueue::Precedes(claim->full(), *lead)) lead = &claim->full();
  }
  lead->state = State::kRequeued;
  lead->holding.own_amount = std::exchange(lead->amount, units);
  lead->holding.work_left = how == Preemption::kRestart
                                ? victim.duration
                                : scheduler_.EndOfWork(victim) - scheduler_.now();
  Enqueue(*lead);
  scheduler_.CancelEvent(victim);
  victim.event_serial = 0;
  victim.state = State::kPaused;
  if (how == Preemption::kDrop) scheduler_.Raise(victim, Raised::kPreempted);
  Changed();
}

void Resource::Regrant(FullClaim& lead) {
  Process& process = *lead.process;
  Dequeue(lead);
  busy_ += lead.amount;
  scheduler_.Trace(TraceKind::kGrant, &process, name, lead.amount);
  lead.amount = lead.holding.own_amount;
  for (Claim* claim = process.claims; claim != nullptr; claim = claim->older) {
    if (claim->target != this) continue;
    claim->state = State::kHeld;
    claim->full().holding.granted = scheduler_.NextSerial();
  }
  ListNewHolding(lead);
  Changed();
  if (process.claims->purpose == Claim::Purpose::kUse) {
    scheduler_.StartUse(process, *process.claims, lead.holding.work_left);
  } else {
    scheduler_.StartDelay(process, lead.holding.work_left);
  }
}

}  // namespace manyrun
