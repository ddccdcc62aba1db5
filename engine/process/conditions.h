#ifndef MANYRUN_ENGINE_PROCESS_CONDITIONS_H_
#define MANYRUN_ENGINE_PROCESS_CONDITIONS_H_

#include <cstdint>
#include <limits>
#include <memory>
#include <vector>

#include "engine/process/process.h"
#include "engine/process/process_scheduler.h"
#include "engine/process/subscriptions.h"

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

class ConditionWaiters;

// Where changes are reported, and where a `wait_until` waits. A condition that is false is
// evaluated again only when something that it read has changed: see condition_waiters.h.
class Conditions final : public Waitable, public Actor {
 public:
  // The part of a Location is an index, or one of these.
  static constexpr int64_t kLength = -2;
  static constexpr int64_t kAnyItem = -1;
  static constexpr int64_t kLastPart = std::numeric_limits<int64_t>::max();

  explicit Conditions(ProcessScheduler& scheduler);
  ~Conditions();

  void Reset();

  // Returns true if the condition holds. Otherwise the process is blocked.
  bool Wait(Process& process, double timeout);

  // A lambda that is evaluated with kWatchedByCondition records its reads here.
  Subscriptions& subscriptions() { return subscriptions_; }

  // Reports a change to the parts `first` to `last` at `address`, whose Watcher flags are
  // `watchers`.
  void Changed(uint8_t watchers, const void* address, int64_t first = 0, int64_t last = 0);

  // Increases whenever something changes that a store's `where` has read.
  uint64_t filter_epoch() const { return filter_epoch_; }

  // Handles this actor's event. Returns the longest-waiting process whose condition now holds, or
  // null. That process must run before anything else does, while its condition still holds.
  Process* Check();

  // The locations that a waiting condition read when it was last false. Empty if it is already due
  // to be evaluated again.
  std::vector<Location> ReadBy(const Claim& claim) const;

  void Withdraw(Claim& claim) override;

 private:
  void CheckLater();

  ProcessScheduler& scheduler_;
  Subscriptions subscriptions_;
  const std::unique_ptr<ConditionWaiters> waiters_;
  EventId check_;
  uint64_t filter_epoch_ = 0;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_PROCESS_CONDITIONS_H_
