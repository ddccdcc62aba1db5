#include "engine/process/broadcast.h"

namespace manyrun {

void Broadcast::Enqueue(Process& process, Value* result) {
  Claim& claim = scheduler_.NewClaim(process, *this, Claim::Purpose::kPlain);
  claim.state = Actor::State::kQueued;
  claim.result_slot = result != nullptr ? process.SlotOf(result) : 0;
  claims_.Append(claim);
  process.since = scheduler_.now();
  ++waiting_;
  Changed();
}

void Broadcast::WakeAll(Value value) {
  while (Claim* const claim = claims_.front()) {
    Process& process = *claim->process;
    if (claim->result_slot != 0) claim->result() = value;
    scheduler_.LeaveQueues(process);  // A join_any has claims on other processes too.
    scheduler_.Wake(process);
  }
}

void Broadcast::Withdraw(Claim& claim) {
  ClaimList::Remove(claim);
  --waiting_;
  Changed();
}

}  // namespace manyrun
