// Constant propagation for globals that name a number.

#ifndef MANYRUN_ENGINE_LANGUAGE_ANALYSIS_NAMED_CONSTANTS_H_
#define MANYRUN_ENGINE_LANGUAGE_ANALYSIS_NAMED_CONSTANTS_H_

#include "engine/language/syntax/syntax.h"

namespace manyrun::language {

// Puts its number in place of each global that only ever holds one, as in `URGENT = 0`, and folds
// again. It comes after every check, so that what a model may say does not depend on it.
void FoldNamedConstants(SyntaxTree& tree);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_ANALYSIS_NAMED_CONSTANTS_H_
