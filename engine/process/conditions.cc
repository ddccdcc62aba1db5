#include "engine/process/conditions.h"

#include <algorithm>

namespace manyrun {

void Conditions::Reset() {
  subscriptions_.clear();
  locations_of_.clear();
  stale_.Clear();
  check_ = {};
  filter_epoch_ = 0;
}

bool Conditions::Wait(Process& process, double timeout) {
  if (Holds(process)) return true;
  auto& claim = scheduler_.NewClaim<FullClaim>(process, *this, Claim::Purpose::kPlain);
  claim.state = State::kQueued;
  claim.priority = 0;
  claim.serial = scheduler_.NextSerial();
  Subscribe(claim);
  process.since = scheduler_.now();
  scheduler_.Block(process, timeout, "a condition");
  return false;
}

void Conditions::Watch(const void* address, int64_t part) {
  // A loop may read the same location a billion times, so duplicates are removed before growing.
  if (read_.size() >= kMinReadsToDeduplicate && read_.size() == read_.capacity()) {
    std::ranges::sort(read_);
    read_.erase(std::ranges::unique(read_).begin(), read_.end());
    if (std::ssize(read_) * kBytesPerSubscription > scheduler_.budget().limit()) {
      scheduler_.budget().Exceeded();
    }
    read_.reserve(2 * read_.size());
  }
  read_.push_back({address, part});
}

void Conditions::Changed(uint8_t watchers, const void* address, int64_t first, int64_t last) {
  if ((watchers & kWatchedByFilter) != 0) ++filter_epoch_;
  if ((watchers & kWatchedByCondition) == 0) return;
  while (true) {
    const auto found = subscriptions_.lower_bound({{address, first}, 0, nullptr});
    if (found == subscriptions_.end() || found->location > Location{address, last}) break;
    FullClaim& claim = *found->claim;
    Unsubscribe(claim);
    stale_.Insert(claim);
  }
  CheckLater();
}

Process* Conditions::Check() {
  check_ = {};
  while (Claim* const claim = stale_.front()) {
    stale_.Remove(*claim);
    Process& process = *claim->process;
    if (Holds(process)) {
      scheduler_.CancelEvent(process);
      scheduler_.FreeClaim(process.claims);
      CheckLater();
      return &process;
    }
    Subscribe(claim->full());
  }
  return nullptr;
}

std::span<const Conditions::Location> Conditions::ReadBy(const Claim& claim) const {
  const auto found = locations_of_.find(&claim);
  if (found == locations_of_.end()) return {};
  return found->second;
}

void Conditions::Withdraw(Claim& claim) {
  if (locations_of_.contains(&claim)) {
    Unsubscribe(claim.full());
  } else {
    stale_.Remove(claim);
  }
}

bool Conditions::Holds(Process& process) {
  read_.clear();
  return scheduler_.evaluator().ConditionHolds(process);
}

void Conditions::Subscribe(FullClaim& claim) {
  auto& locations = locations_of_[&claim];
  for (const Location& location : read_) {
    if (subscriptions_.insert({location, claim.serial, &claim}).second) {
      locations.push_back(location);
      scheduler_.budget().Charge(kBytesPerSubscription);
    }
  }
}

void Conditions::Unsubscribe(FullClaim& claim) {
  const auto entry = locations_of_.extract(&claim);
  for (const Location& location : entry.mapped()) {
    subscriptions_.erase({location, claim.serial, &claim});
    scheduler_.budget().Refund(kBytesPerSubscription);
  }
}

void Conditions::CheckLater() {
  if (check_ || stale_.empty()) return;
  check_ = scheduler_.engine().ScheduleValid(scheduler_.now(), this, kConditionPhase);
}

}  // namespace manyrun
