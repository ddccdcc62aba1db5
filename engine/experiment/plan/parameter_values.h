// Checks what a spec gives a parameter against the parameter's type.

#ifndef MANYRUN_ENGINE_EXPERIMENT_PLAN_PARAMETER_VALUES_H_
#define MANYRUN_ENGINE_EXPERIMENT_PLAN_PARAMETER_VALUES_H_

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/bytecode/parameter.h"
#include "engine/bytecode/parameter_type.h"
#include "engine/calendar/clock.h"

namespace manyrun {

// The value as the model takes it. A spec does not know the types, so its text may stand for a
// number or None, and its number for a string. An error starts with `place`.
absl::StatusOr<ParameterValue> Conform(const ParameterValue& value, const ParameterType& type,
                                       const std::optional<ModelClock>& clock,
                                       const std::string& place);

// The same for a dict's key. A tuple is written as `Ash,Bray`.
absl::StatusOr<ParameterValue> ConformKey(const ParameterValue& key, const ParameterType& type,
                                          const std::optional<ModelClock>& clock,
                                          const std::string& place);

// For a number or text, and a type that has no parts. Nothing if it does not fit.
std::optional<ParameterValue> ConformScalar(const ParameterValue& value, const ParameterType& type);

// Whether a number is a value of the type.
bool FitsNumber(double number, const ParameterType& type);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_PLAN_PARAMETER_VALUES_H_
