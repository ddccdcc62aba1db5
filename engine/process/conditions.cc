#include "engine/process/conditions.h"

#include "engine/process/condition_waiters.h"

namespace manyrun {

Conditions::Conditions(ProcessScheduler& scheduler)
    : Actor{State::kCheckConditions},
      scheduler_(scheduler),
      subscriptions_(scheduler.budget()),
      waiters_(std::make_unique<ConditionWaiters>(scheduler, subscriptions_)) {}

Conditions::~Conditions() = default;

void Conditions::Reset() {
  subscriptions_.Reset();
  waiters_->Reset();
  check_ = {};
  filter_epoch_ = 0;
}

bool Conditions::Wait(Process& process, double timeout) {
  if (waiters_->Holds(process)) return true;
  auto& claim = scheduler_.NewClaim<FullClaim>(process, *this, Claim::Purpose::kPlain);
  claim.state = State::kQueued;
  claim.priority = 0;
  claim.serial = scheduler_.NextSerial();
  waiters_->Add(claim);
  process.since = scheduler_.now();
  scheduler_.Block(process, timeout, "a condition");
  return false;
}

void Conditions::Changed(uint8_t watchers, const void* address, int64_t first, int64_t last) {
  if ((watchers & kWatchedByFilter) != 0) ++filter_epoch_;
  if ((watchers & kWatchedByCondition) == 0) return;
  waiters_->BeginChange();
  subscriptions_.Notify(address, first, last);
  CheckLater();
}

Process* Conditions::Check() {
  check_ = {};
  const Claim* const claim = waiters_->TakeFirstThatHolds();
  if (claim == nullptr) return nullptr;
  Process& process = *claim->process;
  scheduler_.CancelEvent(process);
  scheduler_.FreeClaim(process.claims);
  CheckLater();
  return &process;
}

std::vector<Location> Conditions::ReadBy(const Claim& claim) const {
  return waiters_->ReadBy(claim.full());
}

void Conditions::Withdraw(Claim& claim) { waiters_->Remove(claim.full()); }

void Conditions::CheckLater() {
  if (check_ || !waiters_->has_stale()) return;
  check_ = scheduler_.engine().ScheduleValid(scheduler_.now(), this, kConditionPhase);
}

}  // namespace manyrun
