// The requests of `seize_all`, which take from several resources at one instant.
//
// A joint request can be served when each of its resources has room for it, and has no ordinary
// request ahead of it. Until then others pass it, so it is kept here and not in the resources' own
// queues. Requests for the same units form a group, of which only the first need be looked at.
//
// A resource that has joint requests leaves its serving to this class. That takes all the resources
// that have changed together, and serves their requests by priority and then by arrival.

#ifndef MANYRUN_ENGINE_OBJECTS_JOINT_REQUESTS_H_
#define MANYRUN_ENGINE_OBJECTS_JOINT_REQUESTS_H_

#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/container/node_hash_map.h"
#include "absl/functional/function_ref.h"
#include "engine/objects/resource.h"
#include "engine/process/process.h"
#include "engine/process/process_scheduler.h"

namespace manyrun {

using JointPart = std::pair<Resource*, double>;  // A resource and an amount.
using JointParts = absl::InlinedVector<JointPart, 4>;

struct JointGroup {
  const JointParts* parts = nullptr;
  absl::btree_map<Turn, Process*> waiting;
  // Whether the first can be served, as of one of JointRequests' rounds. Otherwise a request for
  // many resources would be checked once for each of them.
  uint64_t checked_in = 0;
  bool can_be_served = false;
};

class JointRequests final : public Waitable {
 public:
  explicit JointRequests(ProcessScheduler& scheduler) : scheduler_(scheduler) {}

  void Reset();

  // Returns true if served at once. Otherwise the process is blocked. `result` receives the time
  // waited. There must be at least one part.
  bool Seize(Process& process, std::span<const JointPart> parts, double priority, double timeout,
             Value* result);

  // These are for a resource, and are given each of the waiting claims of a request.
  void Withdraw(Claim& claim) override;
  void SetPriority(Claim& claim, double priority) override;

  // To be called in place of serving a resource that has joint requests.
  void ServeLater(Resource& resource);
  void Serve() override;

  // The first group in the resource's queue whose first request can be served now, or null.
  // Nothing may have changed since an earlier call with the same `round`, unless that is 0.
  JointGroup* FindServable(const Resource& resource, uint64_t round = 0) const;

  void ForEachWaiting(const Resource& resource,
                      absl::FunctionRef<void(Turn, Process*)> visit) const;

 private:
  // The request that a resource should try next. `group` is null for an ordinary one.
  struct Candidate {
    Turn turn;
    JointGroup* group;
  };

  static bool CanServe(std::span<const JointPart> parts, Turn turn);
  std::optional<Candidate> CandidateOf(const Resource& resource) const;
  void Grant(Process& process);
  void Add(JointGroup& group, const FullClaim& claim);
  void Remove(JointGroup& group, const FullClaim& claim);
  void List(JointGroup& group);
  void Unlist(const JointGroup& group);

  ProcessScheduler& scheduler_;
  absl::node_hash_map<JointParts, JointGroup> groups_;  // By their parts, sorted.
  // The groups that wait at each resource, by the turn of their first request.
  absl::flat_hash_map<const Resource*, absl::btree_map<Turn, JointGroup*>> queues_;
  std::vector<Resource*> changed_;
  uint64_t round_ = 0;  // While serving: increases whenever a resource may have changed.
  std::vector<std::pair<Turn, size_t>> heap_;  // While serving: indices into `changed_`.
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_OBJECTS_JOINT_REQUESTS_H_
