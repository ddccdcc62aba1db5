// Judges a scenario by the constraints that name metrics.

#ifndef MANYRUN_ENGINE_EXPERIMENT_SUMMARY_CONSTRAINT_CHECKS_H_
#define MANYRUN_ENGINE_EXPERIMENT_SUMMARY_CONSTRAINT_CHECKS_H_

#include <functional>

#include "engine/experiment/plan/experiment_plan.h"
#include "engine/stats/estimate.h"
#include "engine/stats/feasibility.h"

namespace manyrun {

// Gives the estimate of one of a scenario's figures.
using EstimateOfFigure = std::function<Estimate(size_t figure)>;

// The chance that it ever calls an infeasible scenario feasible is under `risk`, however often it
// is asked as the replications grow.
Feasibility TestConstraints(const Plan& plan, int scenario, const EstimateOfFigure& estimate_of,
                            double risk);

// The most by which the scenario's means break a constraint, as in Constraint::Excess.
double WorstExcess(const Plan& plan, int scenario, const EstimateOfFigure& estimate_of);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_SUMMARY_CONSTRAINT_CHECKS_H_
