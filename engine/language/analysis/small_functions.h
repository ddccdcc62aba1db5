// Chooses the functions that are worth inlining. A call of one counts as its body's work whether or
// not it is then inlined, so the choice is made here and not in the pass.

#ifndef MANYRUN_ENGINE_LANGUAGE_ANALYSIS_SMALL_FUNCTIONS_H_
#define MANYRUN_ENGINE_LANGUAGE_ANALYSIS_SMALL_FUNCTIONS_H_

#include <span>
#include <vector>

#include "engine/language/syntax/syntax.h"

namespace manyrun::language {

// By index. `functions` is from OrderByCalls.
std::vector<bool> ChooseSmallFunctions(std::span<Definition* const> functions);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_ANALYSIS_SMALL_FUNCTIONS_H_
