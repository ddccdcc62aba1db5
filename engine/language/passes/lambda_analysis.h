// The analyses behind LambdaFacts. The work that a replication counts depends on them, so they run
// whichever optimisations are on, and before all of those.

#ifndef MANYRUN_ENGINE_LANGUAGE_PASSES_LAMBDA_ANALYSIS_H_
#define MANYRUN_ENGINE_LANGUAGE_PASSES_LAMBDA_ANALYSIS_H_

#include <cstdint>
#include <optional>

#include "engine/bytecode/lambda_facts.h"
#include "engine/language/ir/graph.h"
#include "engine/language/ir/module.h"

namespace manyrun::ir {

// Gives the filter `lambda` its two sides, if it starts with tests that allow that. It must have no
// Watch yet. The new functions have none either, and are not in the module's order.
void SplitFilter(Module& module, int32_t lambda, LambdaFacts& facts);

// Finds the inputs of a condition, which must have its watches, and adds their Notes.
std::optional<ConditionInputs> NoteInputs(Module& module, Graph& graph, bool reads_unwatched);

}  // namespace manyrun::ir

#endif  // MANYRUN_ENGINE_LANGUAGE_PASSES_LAMBDA_ANALYSIS_H_
