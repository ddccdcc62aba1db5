// Turns a default that the model's top level has computed into the value of a parameter.

#ifndef MANYRUN_ENGINE_VM_RUNTIME_PARAMETER_DEFAULTS_H_
#define MANYRUN_ENGINE_VM_RUNTIME_PARAMETER_DEFAULTS_H_

#include <cstdint>

#include "engine/process/value.h"
#include "engine/vm/runtime/runtime.h"

namespace manyrun::vm {

// Adds `value` to Runtime::defaults. Returns it, or a frozen copy if it is a list. Fails the model
// if any number in it is NaN.
Value SetDefault(Runtime& vm, int32_t parameter, Value value);

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_RUNTIME_PARAMETER_DEFAULTS_H_
