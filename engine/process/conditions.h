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

// Flags for who must be told when something changes. Everything that a lambda can read has a byte
// of them, so a change that no one is watching costs a single test.
enum Watcher : uint8_t {
  kWatchedByCondition = 1,
  kWatchedByFilter = 2,
  kWatchedByTrace = 4,
  // A resource sets these on itself, to leave its fast path: the first once requests differ in
  // priority or amount, and the second if it can evict.
  kWatchedByRanking = 8,
  kWatchedByEviction = 16,
  kWatchedByLists = 32,  // Likewise, if it lists its holders or has joint requests.
};

// The processes that are blocked in a `wait_until`. A condition that is false subscribes to every
// location that it read, and is evaluated again only when one of those changes.
class Conditions final : public Waitable, public Actor {
 public:
  // A Location is an address and a part of the value there. The part is an index, or one of these.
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

  // Returns true if the condition holds. Otherwise the process is blocked.
  bool Wait(Process& process, double timeout);

  // Records that the condition now being evaluated has read this location.
  void Watch(const void* address, int64_t part);

  // Reports a change to the parts `first` to `last` at `address`, whose Watcher flags are
  // `watchers`.
  void Changed(uint8_t watchers, const void* address, int64_t first = 0, int64_t last = 0);

  int64_t subscribers() const { return std::ssize(locations_of_); }

  // Increases whenever something changes that a store's `where` has read.
  uint64_t filter_epoch() const { return filter_epoch_; }

  // Handles this actor's event. Returns the longest-waiting process whose condition now holds, or
  // null. That process must run before anything else does, while its condition still holds.
  Process* Check();

  // The locations that a waiting condition read when it was last false. Empty if it is already due
  // to be evaluated again.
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
  WaitQueue stale_;  // The claims that are due to be evaluated again. They have no subscriptions.
  EventId check_;
  uint64_t filter_epoch_ = 0;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_PROCESS_CONDITIONS_H_
