// Converts parameters between the form that an experiment has and the VM's frozen cells.

#ifndef MANYRUN_ENGINE_VM_RUNTIME_PARAMETER_POOL_H_
#define MANYRUN_ENGINE_VM_RUNTIME_PARAMETER_POOL_H_

#include <cstdint>
#include <mutex>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/bytecode/datum.h"
#include "engine/bytecode/parameter_type.h"
#include "engine/process/value.h"
#include "engine/vm/runtime/binding.h"
#include "engine/vm/values/string_table.h"

namespace manyrun::vm {

class Runtime;

// Holds each value once, however many scenarios have it. Thread-safe.
class ParameterPool {
 public:
  struct Whole {
    int32_t parameter;
    ParameterValue value;  // It has the parameter's type.
    bool is_given;         // Else it is the default.
    Value field_defaults;  // A tuple, or None.
  };

  // Freezes the value, and applies the parts of `patch`, which may be null, to a copy that shares
  // the rest. Fails the model if a key is repeated, or a part does not exist.
  BoundParameter Bind(Runtime& vm, const Whole& whole, const Datum* patch);

 private:
  struct Entry {
    std::vector<ParameterValue> field_defaults;
    BoundParameter bound;
  };

  std::mutex mutex_;
  StringTable strings_;
  // By parameter, and by the address of a value that was given, or null for the latest default.
  absl::flat_hash_map<std::pair<int32_t, const void*>, Entry> entries_;
};

// The inverse of freezing, for any value of the type. Fails the model if it holds NaN.
ParameterValue Thaw(Runtime& vm, Value value, const ParameterType& type);

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_RUNTIME_PARAMETER_POOL_H_
