#ifndef MANYRUN_ENGINE_STUDY_PART_LIMITS_H_
#define MANYRUN_ENGINE_STUDY_PART_LIMITS_H_

#include "engine/bytecode/declared_limits.h"
#include "engine/experiment/plan/experiment_plan.h"

namespace manyrun {

// What the parameter's declaration and type say of a part, in the plan's first scenario.
DeclaredLimits LimitsOf(const Plan& plan, const ParameterPart& part);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STUDY_PART_LIMITS_H_
