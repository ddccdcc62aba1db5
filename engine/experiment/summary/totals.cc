#include "engine/experiment/summary/totals.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>
#include <vector>

namespace manyrun {
namespace {

void Append(std::span<const double> column, std::vector<double>& columns) {
  columns.insert(columns.end(), column.begin(), column.end());
}

// The columns that a ControlledSample starts with. Common random numbers make the baseline's
// controls much like the batch's own, so only its totals are added.
std::vector<double> ControlColumns(const Batch& batch, int rows, const Batch* baseline) {
  std::vector<double> columns;
  columns.reserve((2 * batch.control_count() + batch.metric_count()) * rows);
  for (size_t i = 0; i < batch.control_count(); ++i) Append(batch.control(i, rows), columns);
  for (int i = 0; baseline != nullptr && i < baseline->model().controls.totals; ++i) {
    Append(baseline->control(i, rows), columns);
  }
  return columns;
}

// `columns` has the controls, and then a column for each of the batch's metrics.
ControlledSample SampleOf(const Batch& batch, int rows, std::vector<double> columns,
                          int64_t observations_to_keep) {
  const ControlledSample::Shape shape = {
      .controls = columns.size() / rows - batch.metric_count(),
      .favoured = static_cast<size_t>(batch.model().controls.totals),
      .responses = batch.metric_count(),
      .observations_to_keep = observations_to_keep};
  return {shape, std::move(columns), batch.settings().antithetic};
}

// Also appends them to `columns`, unless that is empty.
ReplicationMoments Differences(const Batch& batch, int rows, const Batch& baseline,
                               std::span<const int> matches, std::vector<double>& columns) {
  ReplicationMoments samples(matches.size(), batch.settings().antithetic);
  std::vector<double> differences(rows);
  for (size_t i = 0; i < matches.size(); ++i) {
    if (matches[i] < 0) {
      std::ranges::fill(differences, kUndefined);
    } else {
      std::ranges::transform(batch.metric(i, rows), baseline.metric(matches[i], rows),
                             differences.begin(), std::minus());
    }
    samples.Append(differences);
    if (!columns.empty()) Append(differences, columns);
  }
  return samples;
}

}  // namespace

Totals::Totals(const Batch& batch, int rows, const Batch* baseline, std::span<const int> matches,
               int64_t observations_to_keep)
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
  const bool has_controls = observations_to_keep > 0 && batch.control_count() > 0 && rows > 0;
  if (has_controls) {
    std::vector<double> columns = ControlColumns(batch, rows, nullptr);
    for (size_t i = 0; i < batch.metric_count(); ++i) Append(batch.metric(i, rows), columns);
    controlled_metrics = SampleOf(batch, rows, std::move(columns), observations_to_keep);
  }
  if (baseline == nullptr) return;
  std::vector<double> columns;
  if (has_controls) columns = ControlColumns(batch, rows, baseline);
  differences = Differences(batch, rows, *baseline, matches, columns);
  if (has_controls) {
    controlled_differences = SampleOf(batch, rows, std::move(columns), observations_to_keep);
  }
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
  controlled_metrics.Prepend(earlier.controlled_metrics);
  if (differences.size() > 0) {
    differences.Prepend(earlier.differences);
    controlled_differences.Prepend(earlier.controlled_differences);
  } else {
    controlled_differences = earlier.controlled_differences;
    differences = earlier.differences;
  }
}

}  // namespace manyrun
