#include "engine/objects/evictor.h"

#include <algorithm>
#include <cstdint>
#include <utility>

namespace manyrun {
namespace {

bool IsOnlyClaim(const Claim& claim) { return claim.process->claims->older == nullptr; }

}  // namespace

template <typename Visit>
void Evictor::ForEachHeld(const Process& process, Visit visit) const {
  for (Claim* claim = process.claims; claim != nullptr; claim = claim->older) {
    if (claim->target == resource_ && claim->state == State::kHeld) visit(claim->full());
    if (claim->older == nullptr) [[likely]] {
      return;
    }
    scheduler_.work().SpendWithoutPause(1);
  }
}

// A holder's claims decide its rank, so it must be out of the ranking while they change.
void Evictor::Rank(const Process& process) {
  FullClaim* lead = nullptr;
  uint64_t latest_grant = 0;
  ForEachHeld(process, [&](FullClaim& claim) {
    if (lead == nullptr || claim.priority < lead->priority) lead = &claim;
    latest_grant = std::max(latest_grant, claim.holding.granted);
  });
  if (lead == nullptr) return;
  lead->holding.latest_grant = latest_grant;
  holders_.Insert(*lead);
}

// Returns the units that the process holds.
double Evictor::Unrank(const Process& process) {
  double units = 0;
  ForEachHeld(process, [&](FullClaim& claim) {
    if (claim.position != HolderRanking::kNowhere) holders_.Remove(claim);
    units += claim.amount;
  });
  return units;
}

void Evictor::Rerank(const Process& holder) {
  Unrank(holder);
  Rank(holder);
}

void Evictor::AddHolding(FullClaim& claim) {
  claim.state = State::kHeld;
  claim.holding.granted = claim.holding.latest_grant = scheduler_.NextSerial();
  if (IsOnlyClaim(claim)) [[likely]] {
    return holders_.InsertLatest(claim);
  }
  claim.position = HolderRanking::kNowhere;
  Rerank(*claim.process);
}

void Evictor::RemoveHolding(FullClaim& claim) {
  if (claim.position != HolderRanking::kNowhere) holders_.Remove(claim);
  claim.state = State::kWithdrawn;
  if (!IsOnlyClaim(claim)) Rerank(*claim.process);
}

bool Evictor::IsEvictable(const Process& process) const {
  return (process.state == State::kDelaying || process.state == State::kUsing) &&
         scheduler_.EndOfWork(process) > scheduler_.now();
}

bool Evictor::ChooseVictims(double units, std::optional<double> less_urgent_than) {
  victims_.clear();
  while (const Claim* const lead = holders_.front()) {
    if (less_urgent_than && lead->full().priority <= *less_urgent_than) break;
    Process* const holder = lead->process;
    scheduler_.work().SpendWithoutPause(4);
    const double held = Unrank(*holder);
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

void Evictor::SpareVictims() {
  for (const Process* spared : victims_) Rank(*spared);
}

FullClaim& Evictor::Suspend(Process& victim, bool restarts) {
  const double units = Unrank(victim);
  // The lead is the claim that was furthest forward in the queue, and it returns to that position.
  FullClaim* lead = nullptr;
  for (Claim* claim = victim.claims; claim != nullptr; claim = claim->older) {
    if (claim->target != resource_) continue;
    claim->state = State::kSuspended;
    if (lead == nullptr || WaitQueue::Precedes(claim->full(), *lead)) lead = &claim->full();
  }
  lead->state = State::kRequeued;
  lead->holding.own_amount = std::exchange(lead->amount, units);
  lead->holding.work_left =
      restarts ? victim.duration : scheduler_.EndOfWork(victim) - scheduler_.now();
  scheduler_.CancelEvent(victim);
  victim.event_serial = 0;
  victim.state = State::kPaused;
  return *lead;
}

void Evictor::RestoreHoldings(FullClaim& lead) {
  lead.amount = lead.holding.own_amount;
  for (Claim* claim = lead.process->claims; claim != nullptr; claim = claim->older) {
    // One that is held was handed over during the pause.
    if (claim->target != resource_ || claim->state == State::kHeld) continue;
    claim->state = State::kHeld;
    claim->full().holding.granted = scheduler_.NextSerial();
  }
  AddHolding(lead);
}

void Evictor::ResumeWork(const FullClaim& lead) {
  Process& process = *lead.process;
  if (process.claims->purpose == Claim::Purpose::kUse) {
    scheduler_.StartUse(process, *process.claims, lead.holding.work_left);
  } else {
    scheduler_.StartDelay(process, lead.holding.work_left);
  }
}

}  // namespace manyrun
