#ifndef MANYRUN_ENGINE_EXPERIMENT_SUMMARY_DEFAULT_COUNT_H_
#define MANYRUN_ENGINE_EXPERIMENT_SUMMARY_DEFAULT_COUNT_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "engine/experiment/plan/experiment_plan.h"
#include "engine/experiment/run/batch.h"
#include "engine/experiment/summary/scenario_state.h"
#include "engine/experiment/summary/totals.h"

namespace manyrun {

// How many replications to run when the spec does not say: as many as fit in a budget of work, and
// more, within a larger budget, while a leading figure is in doubt.
//
// Work is counted, not timed, and each outcome carries its own count. So the answer is the same on
// every machine, and again when a stored experiment is resumed.
class DefaultCount {
 public:
  static constexpr int64_t kMinReplications = 30;
  static constexpr int64_t kUsualMaxReplications = 10'000;

  // `totals` must cover the whole batch.
  void AddWork(const Batch& batch, const Totals& totals);

  // Whether to stop. Called at the end of each round.
  bool IsReached(const Plan& plan, std::span<const ScenarioState> states);

  // Whether the larger budget is not yet spent.
  bool has_budget_left() const;

  // Roughly how many replications each scenario will get.
  double Expected(size_t scenarios) const;

 private:
  double work_ = 0;
  int64_t replications_ = 0;  // Summed over the scenarios.
  int checks_ = 0;
  // The count at which to check the figures again, or 0 before the first check.
  int64_t next_check_ = 0;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_SUMMARY_DEFAULT_COUNT_H_
