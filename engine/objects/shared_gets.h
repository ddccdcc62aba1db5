// The queue of the `get_any` requests over one long list of stores, its members.
//
// Such a request behaves as if it waited at each member, but has just one claim, here. While any
// waits, all the members are empty. What the queue's changes add to the members' statistics goes to
// logs, which a member reads before its own queue changes and when it reports.

#ifndef MANYRUN_ENGINE_OBJECTS_SHARED_GETS_H_
#define MANYRUN_ENGINE_OBJECTS_SHARED_GETS_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/btree_set.h"
#include "engine/metrics/get_queue_meter.h"
#include "engine/metrics/step_log.h"
#include "engine/process/claim_list.h"
#include "engine/process/process.h"
#include "engine/process/process_scheduler.h"

namespace manyrun {

class Stock;
class Store;

class SharedGets final : public Waitable {
 public:
  // The queue for this list, which its members own. Null if it can have none: a store is a member
  // of at most one.
  static SharedGets* For(std::span<Store* const> stores);

  SharedGets(ProcessScheduler& scheduler, std::span<Store* const> members);

  Store& member(size_t place) const { return *members_[place].store; }
  size_t member_count() const { return members_.size(); }
  const ClaimList& gets() const { return gets_; }
  int64_t size() const { return size_; }

  // Each member may have to add up the waits of all the gets, and that cannot be cancelled.
  bool is_full() const { return size_ * std::ssize(members_) >= int64_t{1} << 30; }

  // As Store::GetAny.
  bool Get(Process& process, Value* result, double timeout);
  void Withdraw(Claim& claim) override;

  // The rest are for its members.
  void ServeFirst(Store& store);
  void NoteStocked(const Stock& store);
  void NoteQueueRead(Stock& store) { read_.push_back(&store); }
  // `own_length` is how many gets of its own the store has had since it last caught up.
  void CatchUp(Stock& store, int64_t own_length);
  GetQueueMeter MeterOf(const Stock& store, int64_t own_length) const;
  double WaitedSoFar(double now) const;

 private:
  struct Member {
    Store* store;
    // The first step of each log that it has not taken.
    size_t next_length = 0;
    size_t next_wait = 0;
  };

  void CountChange(int change);

  ProcessScheduler& scheduler_;
  std::vector<Member> members_;
  absl::btree_set<uint32_t> stocked_;  // The members that have items, and some that once had.
  std::vector<Stock*> read_;           // Those whose `queue_length` a lambda has read.
  ClaimList gets_;
  int64_t size_ = 0;
  StepLog lengths_;  // A step for each change of `size_`.
  StepLog waits_;    // A step for each get that has left, as long as its wait.
  uint64_t next_log_id_ = 0;
  mutable StepLog::Cache cache_;
  mutable std::optional<std::pair<double, double>> waited_;  // A time, and WaitedSoFar then.
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_OBJECTS_SHARED_GETS_H_
