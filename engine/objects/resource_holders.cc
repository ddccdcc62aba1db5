// The parts of Resource that tell who holds it and waits for it, and that change who holds it.

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "engine/objects/joint_requests.h"
#include "engine/objects/resource.h"
#include "engine/objects/shared_queue.h"

namespace manyrun {
namespace {

constexpr int64_t kBytesPerHolding = 48;
constexpr int64_t kStepsPerProcessListed = 16;

// Each process once, at its least key.
template <typename Key>
std::vector<Process*> InOrder(std::vector<std::pair<Key, Process*>> entries, WorkCounter& work) {
  work.SpendWithoutPause(kStepsPerProcessListed * std::ssize(entries));
  constexpr auto kKey = &std::pair<Key, Process*>::first;
  if (!std::ranges::is_sorted(entries, {}, kKey)) std::ranges::stable_sort(entries, {}, kKey);
  absl::flat_hash_set<const Process*> seen;
  std::vector<Process*> processes;
  processes.reserve(entries.size());
  for (const auto& [key, process] : entries) {
    const bool has_one_claim = process->claims->older == nullptr;
    if (has_one_claim || seen.insert(process).second) processes.push_back(process);
  }
  return processes;
}

}  // namespace

std::vector<Process*> Resource::Waiting() const {
  std::vector<std::pair<Turn, Process*>> entries;
  entries.reserve(QueueLength());
  const auto add = [&](Turn turn, Process* process) { entries.emplace_back(turn, process); };
  const auto add_claim = [&](const Claim& claim) { add(TurnOf(claim.full()), claim.process); };
  queue_.ForEach(add_claim);
  if (membership_ != nullptr) {
    for (const SharedQueue* queue : membership_->cohort->queues) queue->claims().ForEach(add_claim);
  }
  if (joint_count_ > 0) joint_requests_->ForEachWaiting(*this, add);
  return InOrder(std::move(entries), scheduler_.work());
}

std::vector<Process*> Resource::Holders() const {
  std::vector<std::pair<std::pair<uint64_t, uint64_t>, Process*>> entries;
  scheduler_.work().SpendWithoutPause(std::ssize(*holdings_));
  for (const auto& [claim, piece] : *holdings_) {
    if (claim->state != State::kHeld) continue;
    entries.emplace_back(std::pair(claim->holding.granted, piece), claim->process);
  }
  return InOrder(std::move(entries), scheduler_.work());
}

void Resource::ListHolding(FullClaim& claim) {
  scheduler_.budget().Charge(kBytesPerHolding);
  holdings_->emplace(&claim, scheduler_.NextSerial());
}

void Resource::UnlistHolding(Claim& claim) {
  scheduler_.budget().Refund(kBytesPerHolding);
  holdings_->erase(&claim.full());
}

void Resource::HandOver(Process& giver, Process& receiver, double amount) {
  // The units go behind the receiver's other claims, as what it waits for or uses must stay first.
  Claim** end = &receiver.claims;
  for (; *end != nullptr; end = &(*end)->older) scheduler_.work().SpendWithoutPause(1);
  double left = amount;
  for (Claim** link = &giver.claims; *link != nullptr && left > 0;) {
    scheduler_.work().SpendWithoutPause(1);
    const double piece = (*link)->target == this ? std::min(left, AmountOf(**link)) : 0;
    left -= piece;
    if (piece == 0 || &giver == &receiver) {
      link = &(*link)->older;
      continue;
    }
    Trace(TraceKind::kHandOver, **link, piece);
    Trace(TraceKind::kRelease, **link, piece);
    MoveHolding(*link, piece, *end, receiver);
    Trace(TraceKind::kGrant, **end, piece);
    end = &(*end)->older;
  }
  if (left > 0) {
    Fail("this hands over {} of `{}`, but the process holds {}", amount, name, amount - left);
  }
  if (&giver == &receiver) return;
  giver.flags |= Process::kLostUnits;
  Changed();
  if (!evicts()) return;
  // The receiver may be at work, and so can be evicted.
  evictor_->Rerank(receiver);
  Serve();
  scheduler_.ServePending();
}

// Moves `amount` of the claim at `link` to the end of the receiver's list, which is at `to`.
void Resource::MoveHolding(Claim*& link, double amount, Claim*& to, Process& receiver) {
  FullClaim* moved = &link->full();
  if (amount == moved->amount) {
    if (evicts()) evictor_->RemoveHolding(*moved);
    link = moved->older;
  } else {
    FullClaim& kept = *moved;
    Process& giver = *kept.process;
    kept.amount -= amount;
    moved = &scheduler_.NewClaim<FullClaim>(giver, *this, kept.purpose);
    giver.claims = moved->older;
    *moved = kept;
    moved->amount = amount;
    if (holdings_ != nullptr) ListHolding(*moved);
  }
  moved->state = State::kHeld;
  moved->position = HolderRanking::kNowhere;
  moved->process = &receiver;
  moved->older = nullptr;
  to = moved;
}

}  // namespace manyrun
