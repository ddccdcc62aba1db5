#ifndef MANYRUN_ENGINE_LANGUAGE_FOLDING_H_
#define MANYRUN_ENGINE_LANGUAGE_FOLDING_H_

#include "engine/language/syntax.h"

namespace manyrun::language {

// Works out signs, and any `+ - * /` of literals that a chain starts with. Its operands must have
// been folded.
void Fold(Expr& expr);

// Puts its number in place of each global that only ever holds one, as in `URGENT = 0`, and folds
// again. It comes after every check, so that what a model may say does not depend on it.
void FoldNamedConstants(SyntaxTree& tree);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_FOLDING_H_
