// The bodies of instructions that are too rare or too long to be inlined.

#ifndef MANYRUN_ENGINE_VM_EXECUTE_CALLS_H_
#define MANYRUN_ENGINE_VM_EXECUTE_CALLS_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "engine/objects/resource.h"
#include "engine/objects/store.h"
#include "engine/process/process.h"
#include "engine/process/value.h"
#include "engine/vm/runtime/runtime.h"
#include "engine/vm/values/cell.h"

namespace manyrun::vm {

Value ItemsOf(Runtime& vm, const Store& store);
double ReadMetric(Runtime& vm, const Format& format, const Value* values);

// The error for a metric that `layout` does not have.
ModelError UnknownMetric(const Layout& layout, const std::string& name);

Value SetDefault(Runtime& vm, int32_t parameter, Value value);
void StartArrivals(Runtime& vm, const Instruction& call, const Value* arguments, Value rate,
                   double until);

// These return true if served at once; else the process is blocked. `after` may be null.
bool SeizeAny(Runtime& vm, Process& process, const Cell& resources, const Cell* after,
              const Resource::Request& request);
bool JoinAny(Runtime& vm, Process& process, std::span<const Value> handles, double timeout,
             Value* result);

// What the end of a process takes if it holds units, has a handle, or is a script.
void PrepareToEnd(Process& process);

// Traces a call such as `stay.observe(4.5)`.
[[gnu::cold]] void TraceCall(Runtime& vm, const Process& process, const Meter& object,
                             const char* method, std::optional<double> argument);

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_EXECUTE_CALLS_H_
