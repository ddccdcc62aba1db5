#ifndef MANYRUN_ENGINE_VM_REFUSAL_H_
#define MANYRUN_ENGINE_VM_REFUSAL_H_

#include <optional>

#include "engine/diagnostics/diagnostic.h"
#include "engine/replication/outcome.h"
#include "engine/vm/runtime/binding.h"
#include "engine/vm/runtime/runtime.h"

namespace manyrun::vm {

// Checks a scenario whose top level has just run for errors that are certain to occur, so that the
// user need not wait for a replication to find them.
std::optional<Diagnostic> FindRefusal(const Runtime& vm, const Layout& layout,
                                      const RunSettings& settings);

// The checks of FindRefusal that concern the names of metrics, to be made again once the keys of
// the outputs are known.
std::optional<Diagnostic> FindRefusalOfMetrics(const Program& program, const Layout& layout,
                                               const RunLimits& limits);

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_REFUSAL_H_
