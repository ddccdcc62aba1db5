#ifndef MANYRUN_ENGINE_LANGUAGE_CHECK_OPERATORS_H_
#define MANYRUN_ENGINE_LANGUAGE_CHECK_OPERATORS_H_

// The types of arithmetic and comparisons.

#include "engine/language/check/context.h"

namespace manyrun::language {

// Returns the type of a chain such as `a + b - c`.
TypeId CheckArithmetic(Checker check, Expr& chain);

// For `target += value` and the like, both of which have been checked. Returns the new value's
// type.
TypeId CheckUpdate(Checker check, ChainOperator& step, Expr& target, Expr& value);

// Checks a chain such as `a < b <= c`.
void CheckComparison(Checker check, Expr& chain);

// Refuses a type whose values never have an order. Whether objects have one shows at run time.
void RequireOrder(Checker check, TypeId type, SourceSpan span);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_CHECK_OPERATORS_H_
