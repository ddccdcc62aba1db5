// Turns what an @output returns into metrics. One that returns a dict has a metric for each key,
// such as `cost[North]`.

#ifndef MANYRUN_ENGINE_VM_RUNTIME_OUTPUT_METRICS_H_
#define MANYRUN_ENGINE_VM_RUNTIME_OUTPUT_METRICS_H_

#include <cstddef>
#include <cstdint>

#include "engine/replication/outcome.h"
#include "engine/vm/runtime/binding.h"
#include "engine/vm/runtime/runtime.h"

namespace manyrun::vm {

// A survey runs at most this many replications to see each output return a dict.
inline constexpr uint64_t kReplicationsToLearnKeys = 20;

bool LacksKeys(const Layout& layout);

// In these, `output` indexes Program::outputs, and its result is Runtime::script_result. Both may
// fail the model.

// If the output lacks its keys and has returned a dict, gives it a metric for each key.
void LearnKeys(Runtime& vm, size_t output, const RunLimits& limits, Layout& layout);

// Appends the output's metrics to the outcome. Keys may come in any order.
void RecordOutput(Runtime& vm, size_t output);

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_RUNTIME_OUTPUT_METRICS_H_
