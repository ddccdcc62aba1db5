// From the aggregator's totals to the figures of a result.

#ifndef MANYRUN_ENGINE_EXPERIMENT_REPORT_H_
#define MANYRUN_ENGINE_EXPERIMENT_REPORT_H_

#include <span>

#include "engine/experiment/executor.h"
#include "engine/experiment/plan.h"
#include "engine/experiment/result.h"
#include "engine/experiment/standing.h"

namespace manyrun {

// These fill in the scenarios, but for their spreads, and the selection.

// Without series. It holds up no worker.
ExperimentResult ReportSoFar(const Plan& plan, std::span<const Standing> standings);

// A large design takes turns on the executor's threads.
ExperimentResult ReportInFull(const Plan& plan, std::span<const Standing> standings,
                              Executor& executor);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_REPORT_H_
