#ifndef MANYRUN_ENGINE_LANGUAGE_ANALYSIS_CALL_GRAPH_H_
#define MANYRUN_ENGINE_LANGUAGE_ANALYSIS_CALL_GRAPH_H_

#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "engine/language/syntax/reporter.h"
#include "engine/language/syntax/syntax.h"

namespace manyrun::language {

// Every function, each after those that it calls. Reports recursion, and calls nested too deeply.
std::vector<Definition*> OrderByCalls(SyntaxTree& tree, Reporter& reporter);

// By index, whether a function is a root or may be called by one. `functions` is from OrderByCalls.
std::vector<bool> ReachedFrom(std::span<Definition* const> functions,
                              absl::FunctionRef<bool(const Definition&)> is_root);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_ANALYSIS_CALL_GRAPH_H_
