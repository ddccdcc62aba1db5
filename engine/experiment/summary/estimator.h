#ifndef MANYRUN_ENGINE_EXPERIMENT_SUMMARY_ESTIMATOR_H_
#define MANYRUN_ENGINE_EXPERIMENT_SUMMARY_ESTIMATOR_H_

#include <cstddef>
#include <optional>
#include <vector>

#include "engine/experiment/plan/figures.h"
#include "engine/experiment/summary/scenario_state.h"
#include "engine/stats/control_variates.h"
#include "engine/stats/estimate.h"
#include "engine/stats/jackknife.h"
#include "engine/stats/pooled_quantiles.h"
#include "engine/stats/student_t.h"

namespace manyrun {

// Estimates one scenario's figures from its state, on demand. Not thread-safe.
class Estimator {
 public:
  // The arguments must outlive the estimator.
  Estimator(const Figures& figures, const ScenarioState& state, StudentT& t)
      : figures_(figures),
        state_(state),
        t_(t),
        metrics_(state.totals->controlled_metrics),
        differences_(state.totals->controlled_differences) {}

  // Fills in everything except the half-width, which a stopping rule seldom needs.
  Estimate Get(size_t figure);
  // The same, with control variates if the scenario has them. A pooled figure never does.
  Estimate GetAdjusted(size_t figure) {
    return figures_.pooled(figure) != nullptr ? Get(figure) : metrics_.Adjust(figure, Get(figure));
  }
  // Applies control variates to the plain estimate of a metric's difference from the first
  // scenario.
  Estimate AdjustDifference(size_t metric, const Estimate& plain) {
    return differences_.Adjust(metric, plain);
  }

  // The jackknife of a pooled figure. Its value is NaN if it cannot be computed.
  const Jackknife& JackknifeOf(size_t figure);

  // Whether the figure is a pooled quantile with too few observations beyond it to be trusted.
  bool HasFewBeyond(size_t figure) {
    return figures_.pooled(figure) != nullptr && JackknifeOf(figure).has_few_beyond;
  }

 private:
  Jackknife Pool(const Figures::Pooled& pooled);

  const Figures& figures_;
  const ScenarioState& state_;
  StudentT& t_;
  ControlEstimator metrics_;
  ControlEstimator differences_;
  std::vector<std::optional<Jackknife>> jackknives_;
  // A cache, for the tally that was last asked about.
  std::optional<PooledQuantiles> quantiles_;
  int quantiles_of_ = -1;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_SUMMARY_ESTIMATOR_H_
