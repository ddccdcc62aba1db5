#include "engine/experiment/summary/totals.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

namespace manyrun {
namespace {

ReplicationMoments Differences(const Batch& batch, int rows, const Batch& baseline,
                               std::span<const int> matches) {
  ReplicationMoments samples(matches.size(), batch.settings().antithetic);
  std::vector<double> differences(rows);
  for (size_t i = 0; i < matches.size(); ++i) {
    if (matches[i] < 0) {
      samples.Append({});
      continue;
    }
    std::ranges::transform(batch.metric(i, rows), baseline.metric(matches[i], rows),
                           differences.begin(), std::minus());
    samples.Append(differences);
  }
  return samples;
}

}  // namespace

Totals::Totals(const Batch& batch, int rows, const Batch* baseline, std::span<const int> matches)
    : replications(rows),
      metrics(batch.metric_count(), batch.settings().antithetic),
      series(batch.series_count(), batch.settings().antithetic) {
  const double until = batch.settings().until;
  for (int row = 0; row < rows; ++row) {
    const Batch::Ending& ending = batch.ending(row);
    events += ending.events;
    steps += ending.steps;
    deadlocked += ending.deadlocked;
    stranded += ending.stranded && !ending.deadlocked;
    cut_short +=
        ending.reason == StopReason::kEventLimit && std::isfinite(until) && ending.time < until;
  }
  if (deadlocked > 0) first_deadlock = batch.FirstDeadlock(0, rows);
  for (size_t i = 0; i < batch.metric_count(); ++i) metrics.Append(batch.metric(i, rows));
  for (size_t i = 0; i < batch.series_count(); ++i) series.Append(batch.series(i, rows));
  if (baseline != nullptr) differences = Differences(batch, rows, *baseline, matches);
}

void Totals::Prepend(const Totals& earlier) {
  replications += earlier.replications;
  events += earlier.events;
  steps += earlier.steps;
  deadlocked += earlier.deadlocked;
  if (earlier.first_deadlock) first_deadlock = earlier.first_deadlock;
  stranded += earlier.stranded;
  cut_short += earlier.cut_short;
  metrics.Prepend(earlier.metrics);
  series.Prepend(earlier.series);
  if (differences.size() > 0) {
    differences.Prepend(earlier.differences);
  } else {
    differences = earlier.differences;
  }
}

}  // namespace manyrun
