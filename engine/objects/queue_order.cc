#include "engine/objects/queue_order.h"

#include <cstdint>
#include <iterator>

namespace manyrun {
namespace {

constexpr int64_t kBytesPerClaim = 112;

}  // namespace

QueueOrder::QueueOrder(ClaimList& list, ProcessScheduler& scheduler)
    : list_(list), scheduler_(scheduler) {
  for (Claim* claim = list.front(); claim != nullptr; claim = list.After(*claim)) {
    scheduler.budget().Charge(kBytesPerClaim);
    const Turn turn = turns_[claim] = {0, scheduler.NextSerial()};
    claims_.emplace(turn, claim);
  }
}

void QueueOrder::Add(Claim& claim, double priority) {
  scheduler_.budget().Charge(kBytesPerClaim);
  Place(claim, {priority, scheduler_.NextSerial()});
}

void QueueOrder::SetPriority(Claim& claim, double priority) {
  const Turn turn = turns_.at(&claim);
  claims_.erase(turn);
  Place(claim, {priority, turn.second});
}

void QueueOrder::Forget(const Claim& claim) {
  scheduler_.budget().Refund(kBytesPerClaim);
  claims_.erase(turns_.extract(&claim).mapped());
}

void QueueOrder::Place(Claim& claim, Turn turn) {
  turns_[&claim] = turn;
  const auto next = std::next(claims_.emplace(turn, &claim).first);
  ClaimList::Remove(claim);
  next == claims_.end() ? list_.Append(claim) : ClaimList::InsertBefore(*next->second, claim);
}

}  // namespace manyrun
