// Which functions call which. Recursion is refused, so the call graph has no cycles.

#ifndef MANYRUN_ENGINE_LANGUAGE_ANALYSIS_CALL_GRAPH_H_
#define MANYRUN_ENGINE_LANGUAGE_ANALYSIS_CALL_GRAPH_H_

#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "engine/language/syntax/reporter.h"
#include "engine/language/syntax/syntax.h"

namespace manyrun::language {

// Returns every function, callees before their callers. Reports recursion, and calls nested too
// deeply.
std::vector<Definition*> OrderByCalls(SyntaxTree& tree, Reporter& reporter);

// For each function's index, whether it is a root or may be called by one, directly or not.
// `functions` is from OrderByCalls.
std::vector<bool> ReachedFrom(std::span<Definition* const> functions,
                              absl::FunctionRef<bool(const Definition&)> is_root);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_ANALYSIS_CALL_GRAPH_H_
