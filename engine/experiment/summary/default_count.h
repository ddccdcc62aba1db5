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

// How many replications to run when the spec does not say: as many as a budget of work buys, and
// more, within a larger budget, while a leading figure is in doubt.
//
// Work is counted, not timed, and each outcome carries its own count. So the answer is the same on
// every machine, and again when a stored experiment is resumed.
class DefaultCount {
 public:
  static constexpr int64_t kFewest = 30;
  static constexpr int64_t kUsualMost = 10'000;

  // `totals` are of the whole batch.
  void AddWork(const Batch& batch, const Totals& totals);

  // At the end of each round: whether to stop there.
  bool IsReached(const Plan& plan, std::span<const ScenarioState> states);

  // Whether the larger budget is not yet spent.
  bool has_work_to_spare() const;

  // About how many replications each scenario will get.
  double Expected(size_t scenarios) const;

 private:
  double work_ = 0;
  int64_t replications_ = 0;  // Of all scenarios together.
  int looks_ = 0;
  int64_t next_look_ = 0;  // Once it has gone on: the count at which to judge the figures again.
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_SUMMARY_DEFAULT_COUNT_H_
