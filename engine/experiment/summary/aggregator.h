#ifndef MANYRUN_ENGINE_EXPERIMENT_SUMMARY_AGGREGATOR_H_
#define MANYRUN_ENGINE_EXPERIMENT_SUMMARY_AGGREGATOR_H_

#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "engine/experiment/plan/experiment_plan.h"
#include "engine/experiment/run/archive.h"
#include "engine/experiment/run/reducer.h"
#include "engine/experiment/summary/default_count.h"
#include "engine/experiment/summary/scenario_state.h"
#include "engine/stats/precision.h"
#include "engine/stats/selector.h"
#include "engine/stats/spread.h"

namespace manyrun {

// Gathers an experiment's statistics, and decides when each scenario stops.
//
// The rounds depend only on replication numbers. Each batch is one leaf of the reduction, and the
// end of each round is a checkpoint, so neither the statistics nor the stopping points depend on
// which thread or machine ran what.
//
// The methods that it adds to Reducer must not be called during a merge, unless they say otherwise.
class Aggregator final : public Reducer {
 public:
  // `archive` may be null. It and `plan` must outlive the aggregator.
  Aggregator(const Plan& plan, const Archive* archive, bool with_spreads);

  Round NextRound(Round previous) const override;
  std::optional<int> RequiredMetric(int scenario) const override;
  bool Wants(int scenario) const override;
  Merge Reduce(const Batch& batch, const Batch* baseline) override;
  void PostMerge(const Batch& batch, int rows) override;

  // Adds the first `rows` of the scenario's next batch to `state`, a copy of its state.
  // Thread-safe.
  void AddRows(const Batch& batch, int rows, const Batch* baseline, ScenarioState& state) const;

  std::vector<ScenarioState> States() const;
  int64_t ExpectedReplications() const;
  // Call this after the last PostMerge.
  std::vector<Spread> TakeSpreads(int scenario);

 private:
  struct Spreads {
    std::once_flag made;
    std::vector<Spread> metrics;
  };

  Totals TotalsOf(const Batch& batch, int rows, const Batch* baseline) const;
  std::vector<double> Objectives(const Batch& batch) const;
  bool Select(int scenario, std::vector<double> objectives);
  void AddToPools(const Batch& batch);
  bool ApplyStoppingRule(int scenario, std::vector<double> objectives);
  bool HasArchivedMore(int scenario) const;
  bool IsPrecise(int scenario);
  double ExpectedReplications(int scenario) const;

  const Plan& plan_;
  const Archive* archive_;
  int spread_buckets_;
  PooledData::Sizes pool_sizes_;
  int64_t observations_to_keep_;  // For fitting controls. 0 if they are not used.

  std::vector<ScenarioState> states_;
  // A PooledData is too large to copy at each merge, so it is copied on write. Merges change it in
  // place through these pointers, until States shares it and clears them.
  mutable std::vector<PooledData*> unshared_pools_;
  DefaultCount default_count_;          // Counts the work, however the experiment stops.
  bool reached_default_count_ = false;  // The default count says to stop.
  StudentT t_;
  std::optional<PrecisionRule> precision_;
  std::optional<Selector> selector_;

  std::vector<Spreads> spreads_;              // By scenario, if they are wanted.
  std::array<std::mutex, 251> spread_locks_;  // Lock striping over the spreads.
};

PrecisionRule PrecisionRuleOf(const ExperimentSpec& spec);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_SUMMARY_AGGREGATOR_H_
