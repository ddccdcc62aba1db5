#include "engine/process/condition_waiters.h"

#include <algorithm>
#include <iterator>
#include <limits>
#include <utility>

#include "engine/process/evaluator.h"

namespace manyrun {
namespace {

// With room for a list to grow, and for a record's entry in a hash table.
constexpr int64_t kBytesPerRead = 2 * sizeof(Read);
constexpr int64_t kBytesBesideRecord = 160;

}  // namespace

void ConditionWaiters::Reset() {
  if (waiters_.all.empty()) return;
  waiters_.all.clear();
  waiters_.spare.clear();
  groups_.all.clear();
  groups_.spare.clear();
  group_of_.clear();
  stale_.Clear();
  passed_.clear();
  last_serial_ = 0;
  evaluating_ = nullptr;
}

template <typename Record>
Record& ConditionWaiters::Take(Stock<Record>& stock) {
  if (stock.spare.empty()) {
    scheduler_.budget().Charge(kBytesBesideRecord + sizeof(Record));
    return stock.all.emplace_back();
  }
  Record& record = *stock.spare.back();
  stock.spare.pop_back();
  return record;
}

// A long list gives its memory back, so that only what is in use need be charged.
void ConditionWaiters::Keep(Reads& kept, std::span<const Read> reads) {
  if (kept.size() != reads.size()) {
    scheduler_.budget().Charge((std::ssize(reads) - std::ssize(kept)) * kBytesPerRead);
    if (kept.capacity() > 2 * reads.size() + 2) kept.clear();
  }
  kept.assign(reads.begin(), reads.end());
}

bool ConditionWaiters::Holds(Process& process) {
  subscriptions_.StartRecording();
  has_changed_ = false;
  return scheduler_.evaluator().ConditionHolds(process);
}

void ConditionWaiters::Add(FullClaim& claim) {
  Waiter& waiter = Take(waiters_);
  waiter.owner = this;
  waiter.claim = &claim;
  claim.waiter = &waiter;
  claim.position = WaitQueue::kNowhere;
  Settle(waiter, 0);
  last_serial_ = claim.serial;
}

void ConditionWaiters::Remove(FullClaim& claim) {
  Waiter& waiter = WaiterOf(claim);
  LeaveGroup(waiter);
  if (claim.position != WaitQueue::kNowhere) stale_.Remove(claim);
  subscriptions_.Unsubscribe(waiter);
  Keep(waiter.reads, {});
  waiters_.spare.push_back(&waiter);
}

// A lambda may change a list that it has made and watched, which can schedule an event. Each
// evaluation of it then counts, so its waiter is in no group.
void ConditionWaiters::BeginChange() {
  has_changed_ = true;
  last_hit_ = {};
  if (evaluating_ == nullptr) return;
  LeaveGroup(*evaluating_);
  subscriptions_.Unsubscribe(*evaluating_);
  FinishPassed(evaluating_->claim->serial);
}

FullClaim* ConditionWaiters::TakeFirstThatHolds() {
  while (!stale_.empty()) {
    FullClaim& claim = stale_.first().full();
    stale_.Remove(claim);
    Waiter& waiter = WaiterOf(claim);
    if (waiter.group != nullptr) {
      Cohort& cohort = waiter.group->cohorts[waiter.group->cohorts[0].head == &claim ? 0 : 1];
      cohort.head = nullptr;
      if (cohort.is_known_false) {
        passed_.push_back(&cohort);
        continue;
      }
    }
    evaluating_ = &waiter;
    const bool holds = Holds(*claim.process);
    evaluating_ = nullptr;
    if (holds) {
      Remove(claim);
      FinishPassed(claim.serial);
      return &claim;
    }
    Settle(waiter, claim.serial + 1);
  }
  FinishPassed(std::numeric_limits<uint64_t>::max());
  return nullptr;
}

// The search has got as far as `first_stale`, so only later members of those cohorts stay stale.
void ConditionWaiters::FinishPassed(uint64_t first_stale) {
  for (Cohort* cohort : passed_) cohort->first_stale = first_stale;
  for (Cohort* cohort : passed_) {
    if (first_stale > cohort->last_stale && cohort->head == nullptr) continue;
    Dequeue(*cohort->group);
    Enqueue(*cohort->group);
  }
  passed_.clear();
}

// Files a waiter whose condition has just been false. If that gives the answer for its cohort, the
// other members from `first_stale` on remain stale.
void ConditionWaiters::Settle(Waiter& waiter, uint64_t first_stale) {
  const std::span<const Read> reads = subscriptions_.reads();
  const int64_t count = std::ssize(waiters_.all) - std::ssize(waiters_.spare);
  const ConditionSignature* const signature =
      count >= kFewestToGroup && !has_changed_
          ? scheduler_.evaluator().SignatureOf(*waiter.claim->process)
          : nullptr;
  if (signature == nullptr) return WaitAlone(waiter, reads);

  const Likeness& seen = signature->likeness;
  const bool stays = waiter.group != nullptr && waiter.group->likeness.IsComparableTo(seen) &&
                     (seen.known & ~waiter.group->likeness.known) == 0;
  const auto is_shared = [&](const Read& read) {
    return read.kind != Read::Kind::kFixed && !seen.IsOwn(read);
  };
  // A group would have nothing to subscribe to for it.
  if (waiter.group == nullptr && std::ranges::none_of(reads, is_shared)) {
    return WaitAlone(waiter, reads);
  }
  if (!stays) Regroup(waiter, *signature, reads);
  Group& group = *waiter.group;
  group.pivot = signature->pivot;
  Cohort& cohort = group.cohorts[group.CohortOf(waiter)];
  if (cohort.is_known_false && waiter.claim->serial > cohort.last_stale) return;
  if (!cohort.is_known_false) {
    cohort.is_known_false = true;
    cohort.first_stale = first_stale;
    cohort.last_stale = last_serial_;
    Keep(cohort.reads, reads);
    for (const Read& read : reads) {
      if (!group.likeness.IsOwn(read)) subscriptions_.Subscribe(cohort, read);
    }
  }
  Dequeue(group);
  Enqueue(group);
}

void ConditionWaiters::WaitAlone(Waiter& waiter, std::span<const Read> reads) {
  LeaveGroup(waiter);
  subscriptions_.Unsubscribe(waiter);
  Keep(waiter.reads, reads);
  subscriptions_.Subscribe(waiter, reads);
}

// What earlier evaluations showed of the waiter still holds, and is kept. So however the lambda's
// path varies, a waiter moves only once for each of its own inputs.
void ConditionWaiters::Regroup(Waiter& waiter, const ConditionSignature& signature,
                               std::span<const Read> reads) {
  Likeness likeness = signature.likeness;
  uint64_t known_before = 0;
  Reads own;
  if (waiter.group != nullptr && waiter.group->likeness.IsComparableTo(likeness)) {
    const Likeness& before = waiter.group->likeness;
    likeness.values.clear();
    std::ranges::set_union(before.values, signature.likeness.values,
                           std::back_inserter(likeness.values));
    likeness.test = std::max(likeness.test, before.test);
    likeness.known |= before.known;
    known_before = before.known;
    own = waiter.reads;
  } else {
    subscriptions_.Unsubscribe(waiter);
  }
  LeaveGroup(waiter);
  Group& group = GroupOf(likeness);
  for (const Read& read : reads) {
    if (!group.likeness.IsOwn(read) || (known_before >> read.input & 1) != 0) continue;
    subscriptions_.Subscribe(waiter, own.emplace_back(read));
  }
  Keep(waiter.reads, own);
  if (signature.pivot) waiter.entry.key = signature.key;
  group.members.Insert(*waiter.claim, waiter.entry);
  waiter.group = &group;
}

ConditionWaiters::Group& ConditionWaiters::GroupOf(const Likeness& likeness) {
  if (const auto found = group_of_.find(likeness); found != group_of_.end()) return *found->second;
  Group& group = Take(groups_);
  group.likeness = likeness;
  group.members.set_test(likeness.test);
  for (Cohort& cohort : group.cohorts) {
    cohort.owner = this;
    cohort.group = &group;
  }
  return *(group_of_[likeness] = &group);
}

void ConditionWaiters::LeaveGroup(Waiter& waiter) {
  if (waiter.group == nullptr) return;
  Group& group = *std::exchange(waiter.group, nullptr);
  Dequeue(group);
  group.members.Erase(waiter.entry);
  if (!group.members.empty()) return Enqueue(group);
  for (Cohort& cohort : group.cohorts) {
    subscriptions_.Unsubscribe(cohort);
    Keep(cohort.reads, {});
    cohort.is_known_false = false;
  }
  group.pivot.reset();
  group_of_.erase(group.likeness);
  groups_.spare.push_back(&group);
}

void ConditionWaiters::Dequeue(Group& group) {
  for (Cohort& cohort : group.cohorts) {
    if (cohort.head != nullptr) stale_.Remove(*std::exchange(cohort.head, nullptr));
  }
}

void ConditionWaiters::Enqueue(Group& group) {
  // If all are stale, the pivot no longer matters, and one cohort can stand for both.
  if (!group.cohorts[0].is_known_false && !group.cohorts[1].is_known_false) group.pivot.reset();
  for (size_t index = 0; index < (group.pivot ? 2 : 1); ++index) {
    Cohort& cohort = group.cohorts[index];
    if (cohort.is_known_false && cohort.first_stale > cohort.last_stale) continue;
    const uint64_t from = cohort.is_known_false ? cohort.first_stale : 0;
    FullClaim* const first = group.pivot ? group.members.First(from, *group.pivot, index == 1)
                                         : group.members.First(from);
    if (first == nullptr || !cohort.IsStale(first->serial)) continue;
    cohort.head = first;
    stale_.Insert(*first);
  }
}

void ConditionWaiters::OnChange(Cohort& cohort) {
  cohort.is_known_false = false;
  Dequeue(*cohort.group);
  Enqueue(*cohort.group);
}

void ConditionWaiters::OnChange(Waiter& waiter, Location location) {
  NoteIfShared(waiter, location);
  if (waiter.group == nullptr) return stale_.Insert(*waiter.claim);
  if (waiter.group->cohorts[waiter.group->CohortOf(waiter)].IsStale(waiter.claim->serial)) {
    LeaveGroup(waiter);
    return stale_.Insert(*waiter.claim);
  }
  // If its present path reads the location, it is now told of the change again.
  WaitAlone(waiter, AllReadsOf(waiter));
}

// An input that two waiters read from one place is no one's own.
void ConditionWaiters::NoteIfShared(const Waiter& waiter, Location location) {
  const auto [earlier_location, earlier] = std::exchange(last_hit_, {location, &waiter});
  if (earlier == nullptr || earlier == &waiter || earlier_location != location) return;
  const Read& read = *std::ranges::find(waiter.reads, location, &Read::location);
  if (read.input == Read::kNoInput) return;
  scheduler_.evaluator().NoteSharedInput(*waiter.claim->process, read.input);
}

// What a waiter that is not stale would read if it were evaluated.
ConditionWaiters::Reads ConditionWaiters::AllReadsOf(const Waiter& waiter) {
  if (waiter.group == nullptr) return waiter.reads;
  Reads reads;
  uint64_t inputs_done = 0;
  for (const Read& read : waiter.group->cohorts[waiter.group->CohortOf(waiter)].reads) {
    if (!waiter.group->likeness.IsOwn(read)) {
      reads.push_back(read);
    } else if ((inputs_done >> read.input & 1) == 0) {
      inputs_done |= uint64_t{1} << read.input;
      std::ranges::copy_if(waiter.reads, std::back_inserter(reads),
                           [&](const Read& own) { return own.input == read.input; });
    }
  }
  return reads;
}

std::vector<Location> ConditionWaiters::ReadBy(const FullClaim& claim) const {
  const Waiter& waiter = WaiterOf(claim);
  const bool is_stale =
      waiter.group != nullptr
          ? waiter.group->cohorts[waiter.group->CohortOf(waiter)].IsStale(claim.serial)
          : claim.position != WaitQueue::kNowhere;
  std::vector<Location> locations;
  if (is_stale) return locations;
  for (const Read& read : AllReadsOf(waiter)) {
    if (read.kind != Read::Kind::kMissingKey) locations.push_back(read.location);
  }
  return locations;
}

}  // namespace manyrun
