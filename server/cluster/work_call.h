// The working side of a cluster: ClusterService.Work, which runs one loan from another server.

#ifndef MANYRUN_SERVER_CLUSTER_WORK_CALL_H_
#define MANYRUN_SERVER_CLUSTER_WORK_CALL_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "engine/experiment/executor.h"
#include "manyrun/internal/records.pb.h"
#include "manyrun/v1/cluster.pb.h"
#include "server/base/lru_cache.h"
#include "server/base/reply_stream.h"
#include "server/experiments/planner.h"
#include "server/host/memory_guard.h"

namespace manyrun::server {

// Thread-safe.
class WorkHandler {
 public:
  // The references must outlive it.
  WorkHandler(const Planner& planner, Executor& executor, MemoryGuard& memory)
      : planner_(planner), executor_(executor), memory_(memory) {}

  // Runs the loan on the calling thread, which takes the place of one of the executor's.
  absl::Status Handle(const v1::WorkRequest& request, ReplyStream<v1::WorkResponse>& replies);

 private:
  static constexpr int kCachedPlans = 16;

  absl::StatusOr<std::shared_ptr<const PlannedSpec>> FindPlan(const internal::Task& task,
                                                              const std::string& spec_bytes,
                                                              CallContext& call);

  const Planner& planner_;
  Executor& executor_;
  MemoryGuard& memory_;
  // By the spec's digest, so that a spec is sent and compiled once, and not with every loan.
  LruCache<PlannedSpec> plans_{kCachedPlans};
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_CLUSTER_WORK_CALL_H_
