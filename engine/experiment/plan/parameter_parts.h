// Names such as `tools[Litho].count`, for a part of a parameter.

#ifndef MANYRUN_ENGINE_EXPERIMENT_PLAN_PARAMETER_PARTS_H_
#define MANYRUN_ENGINE_EXPERIMENT_PLAN_PARAMETER_PARTS_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/bytecode/parameter.h"
#include "engine/bytecode/parameter_type.h"
#include "engine/calendar/clock.h"

namespace manyrun {

struct ParameterPart {
  int parameter = 0;
  std::string name;
  std::vector<ParameterValue> path;  // As in PartSetting.
  const ParameterType* type = nullptr;
  std::string key_field;  // If the part is a whole row of a table with a key.
};

// The `tools` of `tools[Litho].count`.
std::string_view WholeOf(std::string_view name);

// Follows `name` through the type of its parameter. Whether a key or an index exists depends on the
// value, and so is not checked. An error starts with `place`.
absl::StatusOr<ParameterPart> FindPart(const std::string& name, const ParameterType& whole,
                                       const std::optional<ModelClock>& clock,
                                       const std::string& place);

// Refuses a row whose key is not that of the row which it replaces. `value` must have been
// conformed.
absl::Status CheckKeepsKey(const ParameterPart& part, const ParameterValue& value,
                           const std::string& place);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_PLAN_PARAMETER_PARTS_H_
