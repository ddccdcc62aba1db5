#ifndef MANYRUN_ENGINE_LANGUAGE_ANALYSIS_CALL_GRAPH_H_
#define MANYRUN_ENGINE_LANGUAGE_ANALYSIS_CALL_GRAPH_H_

// Which functions call which.

#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "engine/language/syntax/reporter.h"
#include "engine/language/syntax/syntax.h"

namespace manyrun::language {

// Returns every function, callees before their callers. Those that may call each other stand
// together, and get the same `component`. Reports calls that are nested too deeply.
std::vector<Definition*> OrderByCalls(SyntaxTree& tree, Reporter& reporter);

// Visits each run of `functions` that is one component. `functions` is from OrderByCalls.
void ForEachComponent(std::span<Definition* const> functions,
                      absl::FunctionRef<void(std::span<Definition* const>)> visit);

// For each function's index, whether it is a root or may be called by one, directly or not.
std::vector<bool> ReachedFrom(std::span<Definition* const> functions,
                              absl::FunctionRef<bool(const Definition&)> is_root);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_ANALYSIS_CALL_GRAPH_H_
