#include "engine/experiment/summary/constraint_checks.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/stats/interval_checks.h"

namespace manyrun {
namespace {

// The sum of a constraint's terms.
struct TermSum {
  double mean = 0;
  // The covariances of metrics are not kept, so this is the most that it could be.
  double standard_error = 0;
  int64_t observations = std::numeric_limits<int64_t>::max();
  bool is_ample = true;  // There are enough observations to trust the standard error.
};

TermSum SumOfTerms(const Plan& plan, int scenario, const Constraint& constraint,
                   const EstimateOfFigure& estimate_of) {
  const Figures& figures = *plan.scenarios[scenario].figures;
  TermSum sum{.mean = plan.SumOfParameters(scenario, constraint).value_or(kUndefined)};
  for (const Constraint::Term& term : constraint.metrics) {
    const std::optional<int> figure = figures.Find(term.name);
    const Estimate estimate = figure ? estimate_of(*figure) : Estimate();
    sum.mean += term.coefficient * estimate.mean;
    if (figure && figures[*figure].is_fixed) continue;
    sum.standard_error += std::abs(term.coefficient) * estimate.standard_error;
    sum.observations = std::min(sum.observations, estimate.observations);
    sum.is_ample &= estimate.observations >= kFewestObservations &&
                    estimate.observations >= AmpleObservations(estimate);
  }
  return sum;
}

}  // namespace

Feasibility TestConstraints(const Plan& plan, int scenario, const EstimateOfFigure& estimate_of,
                            double risk) {
  Feasibility feasibility = Feasibility::kFeasible;
  for (const Constraint& constraint : plan.constraints) {
    if (constraint.metrics.empty()) continue;
    const auto [mean, standard_error, observations, is_ample] =
        SumOfTerms(plan, scenario, constraint, estimate_of);
    const double margin = mean - (std::isfinite(constraint.low) ? constraint.low : constraint.high);
    const bool is_clear =
        is_ample && !std::isnan(mean) &&
        (standard_error == 0 ||
         PassesSequentialTest(margin, standard_error * standard_error * observations, observations,
                              risk));
    if (!is_clear) {
      feasibility = Feasibility::kUndecided;
    } else if (!constraint.Allows(mean)) {
      return Feasibility::kInfeasible;
    }
  }
  return feasibility;
}

double WorstExcess(const Plan& plan, int scenario, const EstimateOfFigure& estimate_of) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  double worst = -kInfinity;
  for (const Constraint& constraint : plan.constraints) {
    if (constraint.metrics.empty()) continue;
    const double mean = SumOfTerms(plan, scenario, constraint, estimate_of).mean;
    worst = std::max(worst, std::isnan(mean) ? kInfinity : constraint.Excess(mean));
  }
  return worst;
}

}  // namespace manyrun
