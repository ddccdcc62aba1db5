#ifndef MANYRUN_ENGINE_PROCESS_CONDITIONS_H_
#define MANYRUN_ENGINE_PROCESS_CONDITIONS_H_

#include <compare>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "engine/process/process.h"
#include "engine/process/process_scheduler.h"
#include "engine/process/ranked_claims.h"

namespace manyrun {

// Who wants to hear when a thing changes. Whatever a lambda can read has a byte of these, so a
// change that no one has looked at costs one test.
enum Watcher : uint8_t {
  kWatchedByCondition = 1,
  kWatchedByFilter = 2,
  kWatchedByTrace = 4,
  // A resource follows its own requests once they differ, and its grants too if it evicts.
  kWatchedByRanking = 8,
  kWatchedByEviction = 16,
};

// The processes in a wait_until. A condition that does not hold is subscribed to all that it read,
// and is looked at again only when one of those things has changed.
class Conditions final : public Waitable, public Actor {
 public:
  // A thing is an address, and a part of what is there: an index, or one of these.
  static constexpr int64_t kLength = -2;
  static constexpr int64_t kAnyItem = -1;
  static constexpr int64_t kLastPart = std::numeric_limits<int64_t>::max();

  struct Location {
    const void* address;
    int64_t part;
    auto operator<=>(const Location&) const = default;
  };

  explicit Conditions(ProcessScheduler& scheduler)
      : Actor{State::kCheckConditions}, scheduler_(scheduler) {}

  void Reset();

  // Returns true if the condition holds; else the process is blocked.
  bool Wait(Process& process, double timeout);

  // The condition that is being evaluated has read this.
  void Watch(const void* address, int64_t part);

  // The parts from `first` to `last` have changed, of something with these watchers.
  void Changed(uint8_t watchers, const void* address, int64_t first = 0, int64_t last = 0);

  int64_t subscribers() const { return std::ssize(locations_of_); }

  // Grows whenever something changes that a store's `where` has read.
  uint64_t filter_epoch() const { return filter_epoch_; }

  // At this actor's event. Returns the longest-waiting process whose condition holds, to be run
  // before anything else can happen, or null.
  Process* Check();

  // What a waiting condition read when it last failed. Nothing, if it is to be looked at again.
  std::span<const Location> ReadBy(const Claim& claim) const;

  void Withdraw(Claim& claim) override;

 private:
  struct Subscription {
    Location location;
    uint64_t serial;
    FullClaim* claim;
    auto operator<=>(const Subscription&) const = default;
  };

  static constexpr int64_t kBytesPerSubscription = 80;
  static constexpr size_t kMinReadsToDeduplicate = 4096;

  bool Holds(Process& process);
  void Subscribe(FullClaim& claim);
  void Unsubscribe(FullClaim& claim);
  void CheckLater();

  ProcessScheduler& scheduler_;
  std::vector<Location> read_;
  absl::btree_set<Subscription> subscriptions_;
  absl::flat_hash_map<const Claim*, absl::InlinedVector<Location, 2>> locations_of_;
  WaitQueue stale_;  // Those to look at again. They have no subscriptions.
  EventId check_;
  uint64_t filter_epoch_ = 0;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_PROCESS_CONDITIONS_H_
