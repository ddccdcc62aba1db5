#include "engine/study/part_limits.h"

#include <algorithm>
#include <vector>

#include "engine/bytecode/datum.h"

namespace manyrun {

DeclaredLimits LimitsOf(const Plan& plan, const ParameterPart& part) {
  const std::vector<DeclaredLimits>& all = plan.scenarios[0].model->limits;
  const auto found = std::ranges::find(all, part.parameter, &DeclaredLimits::parameter);
  DeclaredLimits limits = found != all.end() ? *found : DeclaredLimits();
  if (!part.path.empty()) limits.choices.clear();  // They are values of the whole.
  if (part.type->kind == ParameterType::kWhole && !limits.step) limits.step = 1;
  if (!limits.choices.empty()) return limits;
  if (part.type->kind == ParameterType::kBool) limits.choices = {0.0, 1.0};
  for (size_t i = 0; part.type->is_scalar() && i < part.type->names.size(); ++i) {
    limits.choices.push_back(TextValue(part.type->names[i]));
  }
  return limits;
}

}  // namespace manyrun
