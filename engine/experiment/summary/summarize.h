// From the aggregator's totals to the figures of a result.

#ifndef MANYRUN_ENGINE_EXPERIMENT_SUMMARY_SUMMARIZE_H_
#define MANYRUN_ENGINE_EXPERIMENT_SUMMARY_SUMMARIZE_H_

#include <span>

#include "engine/experiment/plan/experiment_plan.h"
#include "engine/experiment/summary/result.h"
#include "engine/experiment/summary/scenario_state.h"
#include "engine/parallel/executor_interface.h"

namespace manyrun {

// Both functions fill in the selection, and the scenarios except for their spreads.

// Leaves out the series and any fitting of control variates, and runs only on the calling thread.
ExperimentResult SummarizeSoFar(const Plan& plan, std::span<const ScenarioState> states);

// Includes the series. A large design is time-sliced on the executor's threads.
ExperimentResult SummarizeInFull(const Plan& plan, std::span<const ScenarioState> states,
                                 Executor& executor);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_SUMMARY_SUMMARIZE_H_
