// The lending side of a cluster: ClusterService.Borrow. The protocol is described in
// proto/manyrun/v1/cluster.proto.

#ifndef MANYRUN_SERVER_CLUSTER_BORROW_CALL_H_
#define MANYRUN_SERVER_CLUSTER_BORROW_CALL_H_

#include <functional>

#include "absl/status/status.h"
#include "manyrun/v1/cluster.pb.h"
#include "server/base/log.h"
#include "server/base/reply_stream.h"
#include "server/base/server_options.h"
#include "server/experiments/experiment_registry.h"
#include "server/experiments/planner.h"

namespace manyrun::server {

// Waits for the borrower's next request. Returns false after the last.
using BorrowRequestReader = std::function<bool(v1::BorrowRequest&)>;

// Lends replications of the running experiments that the caller controls, until its requests end or
// the call is abandoned. The loans that are still out are then recalled.
absl::Status HandleBorrow(const ExperimentRegistry& registry, const Planner& planner,
                          const ServerLimits& limits, Log& log, const BorrowRequestReader& read,
                          ReplyStream<v1::BorrowResponse>& replies);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_CLUSTER_BORROW_CALL_H_
