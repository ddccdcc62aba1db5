// From the aggregator's totals to the figures of a result.

#ifndef MANYRUN_ENGINE_EXPERIMENT_SUMMARY_SUMMARIZE_H_
#define MANYRUN_ENGINE_EXPERIMENT_SUMMARY_SUMMARIZE_H_

#include <span>

#include "engine/experiment/plan/experiment_plan.h"
#include "engine/experiment/summary/result.h"
#include "engine/experiment/summary/scenario_state.h"
#include "engine/parallel/executor_interface.h"

namespace manyrun {

// These fill in the scenarios, but for their spreads, and the selection.

// Without series. It holds up no worker.
ExperimentResult SummarizeSoFar(const Plan& plan, std::span<const ScenarioState> states);

// A large design takes turns on the executor's threads.
ExperimentResult SummarizeInFull(const Plan& plan, std::span<const ScenarioState> states,
                                 Executor& executor);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_SUMMARY_SUMMARIZE_H_
