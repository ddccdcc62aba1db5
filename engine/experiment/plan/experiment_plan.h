#ifndef MANYRUN_ENGINE_EXPERIMENT_PLAN_EXPERIMENT_PLAN_H_
#define MANYRUN_ENGINE_EXPERIMENT_PLAN_EXPERIMENT_PLAN_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/experiment/plan/constraints.h"
#include "engine/experiment/plan/design.h"
#include "engine/experiment/plan/figures.h"
#include "engine/experiment/plan/spec.h"
#include "engine/model/model.h"
#include "engine/parallel/executor_interface.h"

namespace manyrun {

struct Scenario {
  std::string name;                         // "base", "doctors=5", "fast triage, gap=4.5"
  std::shared_ptr<const BoundModel> model;  // Has its parameters, metrics and series.
  std::shared_ptr<const Figures> figures;   // The rows of its result.
  // The indices of the figures that `precision`, `select` or a study names.
  std::vector<int> targets;
};

// A spec that has been checked against its model and expanded into scenarios. Immutable once made.
struct Plan {
  // The index of the scenario called `name`, or an error that suggests the nearest.
  absl::StatusOr<int> FindScenario(std::string_view name) const;
  // The index of the scenario's metric that `select` compares, unless it is a pooled figure.
  std::optional<int> Objective(int scenario) const;
  // What a parameter or part holds in a scenario. `index` is one that the design gives.
  const ParameterValue& ValueAt(int scenario, int index) const;
  // The sum of a constraint's terms that are parameters.
  absl::StatusOr<double> SumOfParameters(int scenario, const Constraint& constraint) const;
  bool constrains_metrics() const;
  // Whether an experiment on this plan could have used that warm-up.
  bool AllowsWarmup(double warmup) const;

  std::shared_ptr<const Model> model;
  ExperimentSpec spec;
  RunSettings settings;  // Under `warmup: auto` its warm-up is not yet set: see FindWarmup.
  std::shared_ptr<const Design> design;
  // Those of the design that the constraints allow. With `over` there is one: the present values.
  std::vector<Scenario> scenarios;
  std::vector<Constraint> constraints;
  // The parts of parameters that the spec names, in the order of BoundModel::parts.
  std::vector<std::string> part_names;
  // What `scenarios`, `sweep` or `sample` set: indices into Model::parameters(), followed by
  // `part_names`.
  std::vector<int> varied_parameters;
  int64_t max_replications = 0;  // For each scenario: the fixed count, or the cap.
};

// Fails with InvalidArgument for a bad spec, ResourceExhausted past a limit, or Cancelled. If the
// model refuses a scenario and `refusal` is not null, it receives the diagnostic with its source
// position. A BoundModel::startup_error is not an error here: it fails the experiment when it runs.
absl::StatusOr<std::shared_ptr<const Plan>> MakePlan(ExperimentSpec spec,
                                                     std::shared_ptr<const Model> model,
                                                     Executor& executor,
                                                     const std::atomic<bool>& cancelled,
                                                     Diagnostic* refusal = nullptr);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_PLAN_EXPERIMENT_PLAN_H_
