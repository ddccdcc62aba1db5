// Settles the values of a scenario's parameters, as its survey reaches them.

#ifndef MANYRUN_ENGINE_VM_RUNTIME_PARAMETERS_H_
#define MANYRUN_ENGINE_VM_RUNTIME_PARAMETERS_H_

#include <cstdint>
#include <vector>

#include "engine/process/value.h"
#include "engine/vm/runtime/runtime.h"

namespace manyrun::vm {

// Thrown when the top level has already made a string that a parameter turns out to hold. Equal
// strings must be one Value, so it has to start again, with Runtime::defaults as they stand.
struct StringsClash {};

// Takes the experiment's value, or else `by_default`, and replaces the parts that the experiment
// sets. Adds the result to Runtime::defaults, and returns it, frozen. `field_defaults` is a tuple,
// or None. Fails the model if any number in it is NaN, or a part does not exist.
Value SettleParameter(Runtime& vm, int32_t parameter, Value by_default, Value field_defaults);

// The options of `param`. Each may be None.
struct ParameterLimits {
  Value choices;
  Value low;
  Value high;
  Value step;
};

// In a survey, refuses the scenario unless the parameter is within the limits.
void CheckParameterLimits(Runtime& vm, int32_t parameter, const ParameterLimits& limits);

// The sets that are not empty.
std::vector<const StringSet*> StringsOf(const BoundParameter& parameter);

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_RUNTIME_PARAMETERS_H_
