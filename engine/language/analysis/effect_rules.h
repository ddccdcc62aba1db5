// The places where a model may not have certain effects.

#ifndef MANYRUN_ENGINE_LANGUAGE_ANALYSIS_EFFECT_RULES_H_
#define MANYRUN_ENGINE_LANGUAGE_ANALYSIS_EFFECT_RULES_H_

#include <span>

#include "engine/language/syntax/reporter.h"
#include "engine/language/syntax/syntax.h"
#include "engine/language/types/types.h"

namespace manyrun::language {

// Refuses effects that would give a wrong answer, or could not be run, in a lambda, in the
// arguments of `print`, in an output, or on the right of `+=` to a global.
void CheckEffects(std::span<Definition* const> functions, const TypeTable& types,
                  Reporter& reporter);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_ANALYSIS_EFFECT_RULES_H_
