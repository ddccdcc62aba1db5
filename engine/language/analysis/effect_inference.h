// Effect inference: what each expression, statement and function may do when it runs.

#ifndef MANYRUN_ENGINE_LANGUAGE_ANALYSIS_EFFECT_INFERENCE_H_
#define MANYRUN_ENGINE_LANGUAGE_ANALYSIS_EFFECT_INFERENCE_H_

#include <span>

#include "engine/language/syntax/reporter.h"
#include "engine/language/syntax/syntax.h"
#include "engine/language/types/types.h"

namespace manyrun::language {

// Fills in all `effects`, and notes in `types` who changes lists and records. `functions` is from
// OrderByCalls.
void InferEffects(std::span<Definition* const> functions, TypeTable& types, Reporter& reporter);

Effects EffectsOf(const Block& block);

// Whether evaluating two arguments in the other order could give another result, errors aside.
bool OrderMatters(const Expr& a, const Expr& b);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_ANALYSIS_EFFECT_INFERENCE_H_
