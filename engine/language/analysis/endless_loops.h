// Loops that are meant, or sure, never to end.

#ifndef MANYRUN_ENGINE_LANGUAGE_ANALYSIS_ENDLESS_LOOPS_H_
#define MANYRUN_ENGINE_LANGUAGE_ANALYSIS_ENDLESS_LOOPS_H_

#include <span>

#include "engine/diagnostics/diagnostic.h"
#include "engine/language/analysis/model_features.h"
#include "engine/language/syntax/syntax.h"

namespace manyrun::language {

// Sets Definition::is_endless. `functions` is from OrderByCalls.
void MarkEndless(std::span<Definition* const> functions);

// A loop that is sure to be entered and to keep time moving for ever. When in doubt, line 0.
SourceSpan FindPerpetualLoop(const SyntaxTree& tree, const Features& features);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_ANALYSIS_ENDLESS_LOOPS_H_
