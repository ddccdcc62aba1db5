// The processes that are blocked in a `wait_until`, and which of them must be looked at again.
//
// The rule is simple. A condition that is false subscribes to all that it read. A change to any of
// that makes it stale, and the stale ones are evaluated again in the order in which they began to
// wait. Which are stale decides when an event is scheduled, so that is part of a model's outcome.
//
// This keeps the rule exactly, but evaluates few of them. Waiters with the same likeness (see
// condition_signature.h) form a group. The group has two cohorts: those whose key passes the test
// against the pivot, and the rest. All of a cohort would take one path through the lambda, so the
// cohort subscribes once, and its first member is evaluated for all. Only what a member has read of
// its own, such as `self.ticket`, needs a subscription for that member. If that changes, the member
// leaves the group until it is next evaluated.
//
// Nothing is evaluated that the simple rule would not evaluate at the same point. So errors are the
// same too.

#ifndef MANYRUN_ENGINE_PROCESS_CONDITION_WAITERS_H_
#define MANYRUN_ENGINE_PROCESS_CONDITION_WAITERS_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "engine/process/condition_signature.h"
#include "engine/process/keyed_claims.h"
#include "engine/process/process.h"
#include "engine/process/process_scheduler.h"
#include "engine/process/ranked_claims.h"
#include "engine/process/subscriptions.h"

namespace manyrun {

class ConditionWaiters {
 public:
  // With fewer waiters than this, groups would cost more than they save.
  static constexpr int64_t kFewestToGroup = 4;

  ConditionWaiters(ProcessScheduler& scheduler, Subscriptions& subscriptions)
      : scheduler_(scheduler), subscriptions_(subscriptions) {}

  void Reset();

  // Evaluates the condition of the call that the process is making, or is blocked in.
  bool Holds(Process& process);

  // Adds a claim whose condition has just been evaluated, and was false.
  void Add(FullClaim& claim);
  void Remove(FullClaim& claim);

  // To be called before the subscribers are told of a change.
  void BeginChange();

  bool has_stale() const { return !stale_.empty(); }

  // Takes out the first stale claim whose condition holds, if any. Those before it cease to be
  // stale.
  FullClaim* TakeFirstThatHolds();

  // Empty if the claim is stale.
  std::vector<Location> ReadBy(const FullClaim& claim) const;

 private:
  using Likeness = ConditionSignature::Likeness;
  using Reads = absl::InlinedVector<Read, 2>;
  struct Group;

  struct Waiter final : Subscriber {
    void OnChange(Location location) override { owner->OnChange(*this, location); }

    ConditionWaiters* owner = nullptr;
    FullClaim* claim = nullptr;
    Group* group = nullptr;
    Reads reads;  // In a group, only those of its own inputs.
    KeyedClaims::Entry entry;
  };

  struct Cohort final : Subscriber {
    void OnChange(Location /*location*/) override { owner->OnChange(*this); }

    bool IsStale(uint64_t serial) const {
      return !is_known_false || (serial >= first_stale && serial <= last_stale);
    }

    ConditionWaiters* owner = nullptr;
    Group* group = nullptr;
    // Otherwise all its members are stale, and it has no subscriptions.
    bool is_known_false = false;
    // The serials that are still stale by the simple rule, though their answer is known.
    uint64_t first_stale = 0;
    uint64_t last_stale = 0;
    FullClaim* head = nullptr;  // Its first stale member, which stands for it in `stale_`.
    Reads reads;                // Of the member that was evaluated, with its own.
  };

  struct Group {
    // An index into `cohorts`.
    size_t CohortOf(const Waiter& member) const {
      return pivot && Passes(likeness.test, member.entry.key, *pivot) ? 1 : 0;
    }

    Likeness likeness;
    KeyedClaims members;
    // Empty if the lambda's path does not come to the test, or if no cohort is known to be false.
    std::optional<SortKey> pivot;
    std::array<Cohort, 2> cohorts;
  };

  // Records that never move, and are used again once they are given back.
  template <typename Record>
  struct Stock {
    std::deque<Record> all;
    std::vector<Record*> spare;
  };

  static Waiter& WaiterOf(const FullClaim& claim) { return static_cast<Waiter&>(*claim.waiter); }

  template <typename Record>
  Record& Take(Stock<Record>& stock);
  void NoteIfShared(const Waiter& waiter, Location location);
  void Keep(Reads& kept, std::span<const Read> reads);

  void Settle(Waiter& waiter, uint64_t first_stale);
  void WaitAlone(Waiter& waiter, std::span<const Read> reads);
  void Regroup(Waiter& waiter, const ConditionSignature& signature, std::span<const Read> reads);
  Group& GroupOf(const Likeness& likeness);
  void LeaveGroup(Waiter& waiter);
  void Dequeue(Group& group);
  void Enqueue(Group& group);
  void FinishPassed(uint64_t first_stale);
  void OnChange(Waiter& waiter, Location location);
  void OnChange(Cohort& cohort);
  static Reads AllReadsOf(const Waiter& waiter);

  ProcessScheduler& scheduler_;
  Subscriptions& subscriptions_;
  Stock<Waiter> waiters_;
  Stock<Group> groups_;
  absl::flat_hash_map<Likeness, Group*> group_of_;
  WaitQueue stale_;  // The stale claims that are in no group, and the heads of cohorts.
  uint64_t last_serial_ = 0;

  std::vector<Cohort*> passed_;  // Those that the search under way has skipped, as known false.
  Waiter* evaluating_ = nullptr;
  bool has_changed_ = false;  // Whether the latest evaluation changed something watched.
  std::pair<Location, const Waiter*> last_hit_;  // By the change under way.
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_PROCESS_CONDITION_WAITERS_H_
