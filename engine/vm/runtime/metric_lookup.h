// Finds a metric by its name, for a model's @output functions.

#ifndef MANYRUN_ENGINE_VM_RUNTIME_METRIC_LOOKUP_H_
#define MANYRUN_ENGINE_VM_RUNTIME_METRIC_LOOKUP_H_

#include <cstddef>
#include <optional>
#include <string>

#include "engine/bytecode/program.h"
#include "engine/process/value.h"
#include "engine/replication/model_error.h"
#include "engine/vm/runtime/binding.h"
#include "engine/vm/runtime/runtime.h"

namespace manyrun::vm {

// The metric whose name is `format` filled in with `values`. Fails the model if there is no such
// metric, if it has not been computed yet, or if no output is running.
double ReadMetric(Runtime& vm, const Format& format, const Value* values);

// The place of a metric in `layout`. All of `cost[...]` share one place while the output `cost`
// lacks its keys.
std::optional<size_t> FindMetric(const Layout& layout, const std::string& name);

// The error for a metric that `layout` does not have, with a hint at what was meant.
ModelError UnknownMetric(const Layout& layout, const std::string& name);

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_RUNTIME_METRIC_LOOKUP_H_
