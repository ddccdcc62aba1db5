#ifndef MANYRUN_ENGINE_EXPERIMENT_RUN_OUTCOME_BLOCK_H_
#define MANYRUN_ENGINE_EXPERIMENT_RUN_OUTCOME_BLOCK_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "engine/kernel/stop_reason.h"
#include "engine/replication/outcome.h"
#include "engine/stats/weighted_sample.h"

namespace manyrun {

struct DeadlockedReplication {
  int64_t replication = 0;
  Deadlock deadlock;
};

// The outcomes of consecutive replications of one scenario, in columns. The order of an
// experiment's outcomes depends on its spec alone; where one block ends and the next begins does
// not.
struct OutcomeBlock {
  size_t size() const { return stop_reasons.size(); }

  int scenario = 0;
  int64_t first_replication = 0;
  std::vector<StopReason> stop_reasons;
  std::vector<double> end_times;
  std::vector<uint64_t> events;
  std::vector<uint64_t> steps;
  std::vector<bool> stranded;
  std::vector<double> metrics;   // As metrics[metric * size() + replication]. NaN where undefined.
  std::vector<double> series;    // The same layout, for each index of Outcome::series.
  std::vector<double> controls;  // And for each index of Outcome::controls.
  std::vector<int> deadlocked_rows;  // In ascending order.
  // Only a scenario's first deadlock is ever described, so this may be left out for later ones.
  std::optional<DeadlockedReplication> first_deadlock;
  // Thinned samples, as samples[replication * tallies + tally]. Empty if the outcomes were stored
  // without them.
  std::vector<WeightedSample> samples;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_RUN_OUTCOME_BLOCK_H_
