// Stage 5: what each piece of code may do, and where that is not allowed.

#ifndef MANYRUN_ENGINE_LANGUAGE_EFFECTS_H_
#define MANYRUN_ENGINE_LANGUAGE_EFFECTS_H_

#include <span>

#include "engine/language/reporter.h"
#include "engine/language/syntax.h"
#include "engine/language/types.h"

namespace manyrun::language {

// Fills in all `effects`, and notes in `types` who changes lists and records. `functions` is from
// OrderByCalls.
void InferEffects(std::span<Definition* const> functions, TypeTable& types, Reporter& reporter);

// Refuses what would be silently wrong, or could not be run, where it stands: in a lambda, a
// `print`, an output or an update of a shared variable.
void CheckEffects(std::span<Definition* const> functions, const TypeTable& types,
                  Reporter& reporter);

Effects EffectsOf(const Block& block);

// Whether evaluating two arguments in the other order could give another result, errors aside.
bool OrderMatters(const Expr& a, const Expr& b);

// What a model uses anywhere.
struct Features {
  bool has_try = false;
  bool stops = false;
  bool evicts = false;
  bool interrupts = false;  // A blocking call may raise Interrupt or Preempted.
};
Features FeaturesOf(const SyntaxTree& tree);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_EFFECTS_H_
