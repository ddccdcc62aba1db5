// Finds loops that never end. A process that runs one is not expected to finish, and a model that
// is sure to enter one needs `until` or `max_events`.

#ifndef MANYRUN_ENGINE_LANGUAGE_ANALYSIS_ENDLESS_LOOPS_H_
#define MANYRUN_ENGINE_LANGUAGE_ANALYSIS_ENDLESS_LOOPS_H_

#include <span>

#include "engine/diagnostics/diagnostic.h"
#include "engine/language/analysis/model_features.h"
#include "engine/language/syntax/syntax.h"

namespace manyrun::language {

// Sets Definition::is_endless on each function that reaches a `while True` with no way out.
// `functions` is from OrderByCalls.
void MarkEndless(std::span<Definition* const> functions);

// Returns a loop that is sure to be entered and to keep time moving for ever. Its line is 0 if no
// loop can be proved to.
SourceSpan FindPerpetualLoop(const SyntaxTree& tree, const Features& features);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_ANALYSIS_ENDLESS_LOOPS_H_
