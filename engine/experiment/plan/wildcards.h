// Names such as `agents[*]` and `tools[*].count`, which stand for a part of every item.

#ifndef MANYRUN_ENGINE_EXPERIMENT_PLAN_WILDCARDS_H_
#define MANYRUN_ENGINE_EXPERIMENT_PLAN_WILDCARDS_H_

#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/bytecode/parameter_type.h"
#include "engine/experiment/plan/constraints.h"
#include "engine/experiment/plan/design.h"
#include "engine/experiment/plan/spec.h"

namespace manyrun {

struct PresentValue {
  ParameterValue value;
  ParameterType type;
};

// Finds what a parameter or part holds before anything is varied.
using PresentValueFinder = std::function<absl::StatusOr<PresentValue>(const Mention&)>;

// Replaces each entry of `over` and `sample`, and each term, that has a [*] with one for each item.
// An item that also has an entry of its own keeps that one.
absl::Status ExpandWildcards(ExperimentSpec& spec, std::vector<Constraint>& constraints,
                             const PresentValueFinder& find);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_PLAN_WILDCARDS_H_
