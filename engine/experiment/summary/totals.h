#ifndef MANYRUN_ENGINE_EXPERIMENT_SUMMARY_TOTALS_H_
#define MANYRUN_ENGINE_EXPERIMENT_SUMMARY_TOTALS_H_

#include <cstdint>
#include <optional>
#include <span>

#include "engine/experiment/run/batch.h"
#include "engine/stats/replication_moments.h"

namespace manyrun {

// The statistics of consecutive replications of one scenario. A plain value.
struct Totals {
  Totals() = default;

  // Of the first `rows` of `batch`. `matches` has, for each of its metrics, the index of that of
  // the same name in `baseline`, or -1. `baseline` may be null.
  Totals(const Batch& batch, int rows, const Batch* baseline, std::span<const int> matches);

  // Takes in the replications before these.
  void Prepend(const Totals& earlier);

  int64_t replications = 0;
  uint64_t events = 0;
  uint64_t steps = 0;
  int64_t deadlocked = 0;
  std::optional<DeadlockedReplication> first_deadlock;
  int64_t stranded = 0;   // And not deadlocked.
  int64_t cut_short = 0;  // By `max_events`, before `until`.
  ReplicationMoments metrics;
  ReplicationMoments differences;  // From the first scenario. Empty if no replication was paired.
  ReplicationMoments series;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_SUMMARY_TOTALS_H_
