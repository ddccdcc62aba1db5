#ifndef MANYRUN_ENGINE_EXPERIMENT_RUN_BATCH_H_
#define MANYRUN_ENGINE_EXPERIMENT_RUN_BATCH_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "engine/experiment/run/outcome_block.h"
#include "engine/model/model.h"

namespace manyrun {

// A table for the outcomes of consecutive replications of one scenario, with one row for each.
// Several threads may fill different rows at once, and read rows that are finished.
class Batch {
 public:
  // `model` and `settings` must outlive the batch.
  Batch(int scenario, const BoundModel& model, const RunSettings& settings,
        int64_t first_replication, int rows);

  // Allocates the table. A row is uninitialised until it is stored.
  void Allocate();

  // Returns false, and stores nothing, if `outcome` does not match the model's metrics and series.
  bool Store(int row, const Outcome& outcome);

  // Whether `block` is well formed, and all its outcomes belong to this batch.
  bool Fits(const OutcomeBlock& block) const;
  // Copies rows [begin, end) from a block that fits and contains them.
  void Store(const OutcomeBlock& block, int begin, int end);
  // Makes every value undefined, from row `begin` on.
  void MarkUndefinedFrom(int begin);

  int scenario() const { return scenario_; }
  const BoundModel& model() const { return model_; }
  const RunSettings& settings() const { return settings_; }
  int64_t first_replication() const { return first_replication_; }
  int rows() const { return rows_; }
  size_t metric_count() const { return model_.metrics->size(); }
  size_t series_count() const { return model_.series->size() * settings_.series_points; }
  size_t control_count() const { return settings_.controls ? model_.controls.size : 0; }
  size_t bytes_per_row() const;  // An estimate.

  // How a replication ended.
  struct Ending {
    double time;
    uint64_t events;
    uint64_t steps;
    StopReason reason;
    bool stranded;
    bool deadlocked;
  };
  const Ending& ending(int row) const { return endings_[row]; }

  // The first `rows` values of a column. `index` is as in the lists of an Outcome.
  std::span<const double> metric(size_t index, int rows) const {
    return {&values_[index * rows_], static_cast<size_t>(rows)};
  }
  std::span<const double> series(size_t index, int rows) const {
    return metric(metric_count() + index, rows);
  }
  std::span<const double> control(size_t index, int rows) const {
    return series(series_count() + index, rows);
  }

  // The observations of the row's tallies that have quantiles. Empty if it was stored without them.
  std::span<const WeightedSample> samples(int row) const {
    return samples_.empty() ? std::span<const WeightedSample>() : samples_[row];
  }

  OutcomeBlock Outcomes(int begin, int end) const;

  // The batch's first deadlock, if it lies in these rows.
  std::optional<DeadlockedReplication> FirstDeadlock(int begin, int end) const;

 private:
  struct GuardedDeadlock {
    std::mutex mutex;
    std::optional<DeadlockedReplication> first;
  };

  size_t column_count() const { return metric_count() + series_count() + control_count(); }
  void RecordDeadlock(int64_t replication, const Deadlock& deadlock);

  int scenario_;
  const BoundModel& model_;
  const RunSettings& settings_;
  int64_t first_replication_;
  int rows_;
  size_t samples_per_row_;
  std::unique_ptr<Ending[]> endings_;
  std::unique_ptr<double[]> values_;
  std::unique_ptr<GuardedDeadlock> deadlock_ = std::make_unique<GuardedDeadlock>();
  std::vector<std::vector<WeightedSample>> samples_;  // By row, if the model has any.
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_RUN_BATCH_H_
