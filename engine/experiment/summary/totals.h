#ifndef MANYRUN_ENGINE_EXPERIMENT_SUMMARY_TOTALS_H_
#define MANYRUN_ENGINE_EXPERIMENT_SUMMARY_TOTALS_H_

#include <cstdint>
#include <optional>
#include <span>

#include "engine/experiment/run/batch.h"
#include "engine/stats/control_variates.h"
#include "engine/stats/replication_moments.h"

namespace manyrun {

// The statistics of consecutive replications of one scenario. Copyable.
struct Totals {
  Totals() = default;

  // The totals of the first `rows` of `batch`. For each of its metrics, `matches` has the index of
  // the metric of the same name in `baseline`, or -1. `baseline` may be null. The controls are
  // left out if `observations_to_keep` is 0.
  Totals(const Batch& batch, int rows, const Batch* baseline, std::span<const int> matches,
         int64_t observations_to_keep);

  // Merges in the totals of the replications that come before these.
  void Prepend(const Totals& earlier);

  int64_t replications = 0;
  uint64_t events = 0;
  uint64_t steps = 0;
  int64_t deadlocked = 0;
  std::optional<DeadlockedReplication> first_deadlock;
  int64_t stranded = 0;   // Does not include the deadlocked.
  int64_t cut_short = 0;  // Stopped by `max_events` before `until`.
  ReplicationMoments metrics;
  ReplicationMoments differences;  // From the first scenario. Empty if no replication was paired.
  ReplicationMoments series;
  // Empty without control variates.
  ControlledSample controlled_metrics;
  ControlledSample controlled_differences;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_SUMMARY_TOTALS_H_
