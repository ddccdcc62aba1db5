// Arithmetic on literals, done before type checking so that `pair[-1]` has a literal index.

#ifndef MANYRUN_ENGINE_LANGUAGE_SYNTAX_CONSTANT_FOLDING_H_
#define MANYRUN_ENGINE_LANGUAGE_SYNTAX_CONSTANT_FOLDING_H_

#include "engine/language/syntax/syntax.h"

namespace manyrun::language {

// Folds a sign before a literal, and any `+ - * /` of literals that a chain starts with. The
// operands of `expr` must have been folded already.
void Fold(Expr& expr);

// Turns `expr` into a number literal, in place.
void BecomeNumber(Expr& expr, double number);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_SYNTAX_CONSTANT_FOLDING_H_
