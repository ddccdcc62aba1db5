// A substitute plan, built from an experiment's stored header, for summarising its outcomes when
// its model cannot be loaded, as when its plugin is gone.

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

// The plan cannot run replications. A header names only scenarios and metrics, so the plan has no
// series, and treats every metric as an output.
absl::StatusOr<std::shared_ptr<const PlannedSpec>> PlanFromHeader(const v1::ExperimentSpec& spec,
                                                                  const v1::Header& header,
                                                                  Executor& executor,
                                                                  const CallContext& call);

// Wraps an archive to drop the series and samples, which such a plan does not have.
std::unique_ptr<Archive> WithHeaderColumnsOnly(std::unique_ptr<Archive> archive);

// Whether the plan has the header's scenarios, each with the header's metrics.
bool MatchesHeader(const Plan& plan, const v1::Header& header);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_RESULTS_HEADER_PLAN_H_
