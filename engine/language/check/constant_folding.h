#ifndef MANYRUN_ENGINE_LANGUAGE_CHECK_CONSTANT_FOLDING_H_
#define MANYRUN_ENGINE_LANGUAGE_CHECK_CONSTANT_FOLDING_H_

#include "engine/language/syntax/syntax.h"

namespace manyrun::language {

// Works out signs, and any `+ - * /` of literals that a chain starts with. Its operands must have
// been folded.
void Fold(Expr& expr);

// Turns `expr` into a number literal, in place.
void BecomeNumber(Expr& expr, double number);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_CHECK_CONSTANT_FOLDING_H_
