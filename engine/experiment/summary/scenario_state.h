#ifndef MANYRUN_ENGINE_EXPERIMENT_SUMMARY_SCENARIO_STATE_H_
#define MANYRUN_ENGINE_EXPERIMENT_SUMMARY_SCENARIO_STATE_H_

#include <memory>
#include <optional>

#include "engine/experiment/summary/pooled_data.h"
#include "engine/experiment/summary/totals.h"
#include "engine/stats/feasibility.h"

namespace manyrun {

// A scenario's statistics after its last merge. Cheap to copy, and a copy never changes.
struct ScenarioState {
  std::shared_ptr<const Totals> totals;     // Never null.
  std::shared_ptr<const PooledData> pools;  // Null before the first replication.
  // Under `precision`.
  bool precise = false;
  bool ran_past_precision = false;   // It was precise, but the archive had more of its outcomes.
  double expected_replications = 0;  // The total that it is expected to need.
  double next_fit = 0;               // The count at which to fit the controls again.
  // Under `select`.
  std::optional<int> dropped_by;
  Feasibility feasibility = Feasibility::kUntested;  // Unless a constraint names a metric.
  double pooled_objective_sum = 0;  // Of the values that have stood in for a pooled objective.
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_SUMMARY_SCENARIO_STATE_H_
