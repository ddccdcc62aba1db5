#ifndef MANYRUN_SERVER_RESULTS_HEADER_PLAN_H_
#define MANYRUN_SERVER_RESULTS_HEADER_PLAN_H_

#include <memory>

#include "absl/status/statusor.h"
#include "engine/experiment/executor.h"
#include "engine/experiment/run/archive.h"
#include "manyrun/v1/results.pb.h"
#include "server/base/call_context.h"
#include "server/experiments/planner.h"

namespace manyrun::server {

// A plan for reading an experiment's outcomes when its model cannot be loaded, as when its plugin
// is gone. It cannot run a replication. A header names scenarios and metrics but no series, so the
// plan has no series, and takes every metric for an output.
absl::StatusOr<std::shared_ptr<const PlannedSpec>> PlanFromHeader(const v1::ExperimentSpec& spec,
                                                                  const v1::Header& header,
                                                                  Executor& executor,
                                                                  const CallContext& call);

// The same outcomes, with only the columns that such a plan has.
std::unique_ptr<Archive> WithHeaderColumnsOnly(std::unique_ptr<Archive> archive);

// Whether the plan has the header's scenarios, each with the header's metrics.
bool MatchesHeader(const Plan& plan, const v1::Header& header);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_RESULTS_HEADER_PLAN_H_
