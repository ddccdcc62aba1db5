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

// Consecutive replications of one scenario, as the rows of a table, and room for their outcomes.
// Threads may fill different rows at once, and read those that are finished.
class Batch {
 public:
  // `model` and `settings` must outlive it.
  Batch(int scenario, const BoundModel& model, const RunSettings& settings,
        int64_t first_replication, int rows);

  // Makes the room, which holds rubbish until rows are stored.
  void Allocate();

  // Returns false, and stores nothing, if `outcome` does not fit the model's lists.
  bool Store(int row, const Outcome& outcome);

  // Whether `block` is well formed, and has outcomes of this batch alone.
  bool Fits(const OutcomeBlock& block) const;
  // Copies these rows, which it must have, from a block that fits.
  void Store(const OutcomeBlock& block, int begin, int end);
  // Makes every metric undefined, from row `begin` on.
  void Blank(int begin);

  int scenario() const { return scenario_; }
  const BoundModel& model() const { return model_; }
  const RunSettings& settings() const { return settings_; }
  int64_t first_replication() const { return first_replication_; }
  int rows() const { return rows_; }
  size_t metric_count() const { return model_.metrics->size(); }
  size_t series_count() const { return model_.series->size() * settings_.series_points; }
  size_t bytes_per_row() const;  // About.

  struct Ending {
    double time;
    uint64_t events;
    uint64_t steps;
    StopReason reason;
    bool stranded;
    bool deadlocked;
  };
  const Ending& ending(int row) const { return endings_[row]; }

  // A column, over the first `rows`. `index` is as in Outcome::metrics and Outcome::series.
  std::span<const double> metric(size_t index, int rows) const {
    return {&values_[index * rows_], static_cast<size_t>(rows)};
  }
  std::span<const double> series(size_t index, int rows) const {
    return metric(metric_count() + index, rows);
  }

  // Those of the row's tallies that have quantiles. None if it was stored without them.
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

  void KeepIfFirst(int64_t replication, const Deadlock& deadlock);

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
