// The queue of the `seize_any` requests over one long list of resources, its members.
//
// Such a request behaves as if it had a claim in the queue of each member, but has just one, here.
// A member looks at the heads of its shared queues beside that of its own, and moves a claim into
// its own queue to grant it.
//
// Every change of a shared queue is also a step in the time averages of all its members, whose
// rounding must not depend on how the queue is kept. So a member that can serve no one becomes
// dormant: the steps go to a log, and it takes them when something next happens to it. Members that
// are in the same shared queues take the same steps, and form a cohort, which keeps the logs.

#ifndef MANYRUN_ENGINE_OBJECTS_SHARED_QUEUE_H_
#define MANYRUN_ENGINE_OBJECTS_SHARED_QUEUE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"
#include "engine/metrics/step_log.h"
#include "engine/objects/resource.h"
#include "engine/process/process.h"
#include "engine/process/process_scheduler.h"
#include "engine/process/ranked_claims.h"

namespace manyrun {

class SharedQueue;
class SharedQueues;

// The resources that are members of just the same shared queues.
struct Cohort {
  SharedQueues& owner;
  std::vector<SharedQueue*> queues;
  std::vector<Resource*> members;
  int64_t waiting = 0;  // In all those queues.
  StepLog lengths;      // A step for each change of `waiting`.
  // A step for each time that the members were asked to serve, and for those of the times when
  // `waiting` was not 0. A resource with nobody in its queue takes no step when it is asked.
  StepLog serves;
  StepLog serves_of_waiting;
};

// What a resource keeps of its shared queues.
struct Membership {
  Cohort* cohort = nullptr;
  absl::InlinedVector<uint32_t, 2> places;  // Its index in the list of each of the cohort's queues.
  bool is_dormant = false;
  // While it is dormant: the first step that it has not taken, in each of the logs that it follows.
  size_t next_length = 0;
  size_t next_serve = 0;
};

class SharedQueue final : public Waitable {
 public:
  SharedQueue(ProcessScheduler& scheduler, std::span<Resource* const> members);

  std::span<Resource* const> members() const { return members_; }
  size_t hash() const { return hash_; }  // HashOfList(members())
  const WaitQueue& claims() const { return claims_; }

  static size_t HashOfList(std::span<Resource* const> resources);

  // As Resource::SeizeAny, with no `after` times.
  bool Seize(Process& process, const Resource::Request& request);

  // Takes out a claim that `member` is about to grant. The caller must then call ServePending.
  void Yield(Claim& claim, Resource& member);

  void Withdraw(Claim& claim) override;
  void Serve() override;
  void SetPriority(Claim& claim, double priority) override;
  void CountTimeout() override { members_.front()->CountTimeout(); }

 private:
  friend class Resource;
  friend class SharedQueues;

  // The first member that is not dormant, from `index` on, or the number of members.
  uint32_t NextActive(uint32_t index) const;
  void CountChange(int change);
  void Changed(Resource* server);

  ProcessScheduler& scheduler_;
  const std::vector<Resource*> members_;
  const size_t hash_;
  WaitQueue claims_;
  std::vector<Cohort*> cohorts_;
  absl::btree_set<uint32_t> active_;  // The members that are not dormant.
  std::vector<Resource*> watched_;    // Those that a lambda has read.
  double changed_at_ = -1;
  // The member whose grants are all that has changed since the last Serve, which leaves it out.
  Resource* server_ = nullptr;
};

// The shared queues of a replication.
class SharedQueues {
 public:
  // A shorter list is quicker without a shared queue.
  static constexpr size_t kMinMembers = 8;

  explicit SharedQueues(ProcessScheduler& scheduler) : scheduler_(scheduler) {}

  void Reset();

  // The queue for this list, or null if it has none. A list gets one when it is seen again, unless
  // that would change what the requests do, or one of its resources already has many.
  SharedQueue* Find(std::span<Resource* const> resources);

  // A cache of the queues of lists, of resources or of stores, by a number that stands for a list.
  void Remember(uint64_t list, Waitable& queue);
  Waitable* Recall(uint64_t list) const {
    const auto found = remembered_.find(list);
    return found != remembered_.end() ? found->second : nullptr;
  }

 private:
  friend class Resource;
  friend class SharedQueue;

  static bool CanShare(std::span<Resource* const> resources);
  SharedQueue& Add(std::span<Resource* const> resources);
  Cohort& AddCohort(const Cohort* parent, SharedQueue& queue);
  void Log(Cohort& cohort, StepLog& log, int64_t height);
  static void CatchUpAll(const Cohort& cohort);
  void ClearLogs(Cohort& cohort);

  ProcessScheduler& scheduler_;
  std::vector<std::unique_ptr<SharedQueue>> queues_;
  std::vector<std::unique_ptr<Cohort>> cohorts_;
  std::vector<std::unique_ptr<Membership>> memberships_;
  absl::flat_hash_set<size_t> seen_;  // The hashes of recent lists that have no queue.
  absl::flat_hash_map<uint64_t, Waitable*> remembered_;
  uint64_t next_log_id_ = 0;
  StepLog::Cache cache_;
  // Reports have their own, so that asking for series cannot change the count of work.
  StepLog::Cache cache_for_reports_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_OBJECTS_SHARED_QUEUE_H_
