#ifndef MANYRUN_ENGINE_OBJECTS_QUEUE_ORDER_H_
#define MANYRUN_ENGINE_OBJECTS_QUEUE_ORDER_H_

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_map.h"
#include "engine/process/claim_list.h"
#include "engine/process/process.h"
#include "engine/process/process_scheduler.h"

namespace manyrun {

// Keeps a ClaimList in order of priority and then of arrival, in O(log n) for each change. It is an
// index beside the list, so that a list that never sees a priority pays nothing for them.
class QueueOrder {
 public:
  // The claims that are already in the list get priority 0. Both arguments must outlive it.
  QueueOrder(ClaimList& list, ProcessScheduler& scheduler);

  // Whether a new claim with this priority would be the first.
  bool WouldLead(double priority) const {
    return claims_.empty() || priority < claims_.begin()->first.first;
  }

  // Each of these is given a claim that is in the list. The first two move it to its place.
  void Add(Claim& claim, double priority);
  void SetPriority(Claim& claim, double priority);
  void Forget(const Claim& claim);

 private:
  void Place(Claim& claim, Turn turn);

  ClaimList& list_;
  ProcessScheduler& scheduler_;
  absl::btree_map<Turn, Claim*> claims_;
  absl::flat_hash_map<const Claim*, Turn> turns_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_OBJECTS_QUEUE_ORDER_H_
