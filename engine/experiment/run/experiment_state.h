#ifndef MANYRUN_ENGINE_EXPERIMENT_RUN_EXPERIMENT_STATE_H_
#define MANYRUN_ENGINE_EXPERIMENT_RUN_EXPERIMENT_STATE_H_

#include <cstdint>
#include <optional>

#include "engine/diagnostics/diagnostic.h"

namespace manyrun {

// The first replication, in the order of outcomes, that failed.
struct ExperimentFailure {
  int scenario = 0;
  std::optional<int64_t> replication;  // Empty if the experiment itself could not go on.
  double time = 0;
  Diagnostic diagnostic;
};

// A cancelled or failed experiment is partial: it has the outcomes up to some point in their order.
enum class ExperimentState { kRunning, kDone, kCancelled, kFailed };

// How far a replication has got.
struct SimulatedTime {
  double now = 0;
  double until = 0;  // Infinite if the spec sets no end.
};

struct ExperimentProgress {
  // While set, the counts are of the pilot replications of `warmup: auto`.
  bool finding_warmup = false;
  int64_t finished = 0;
  int64_t expected = 0;  // The total. It is an estimate unless the spec gives the count.
  // The progress of the replication that has run the longest, if one has run for half a second.
  std::optional<SimulatedTime> simulated_time;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_RUN_EXPERIMENT_STATE_H_
