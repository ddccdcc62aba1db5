#ifndef MANYRUN_ENGINE_LANGUAGE_CHECK_EXPRESSIONS_H_
#define MANYRUN_ENGINE_LANGUAGE_CHECK_EXPRESSIONS_H_

// The types of expressions. Checking one sets the `type` of each value within it.

#include "engine/language/check/context.h"

namespace manyrun::language {

// Returns the type of an expression whose value is used. A second call does nothing more.
TypeId CheckExpression(Checker check, Expr& expr);

// For an expression that is only tested. Anything can be true or false, so the operands of `and`
// and `or` need not share a type.
void CheckCondition(Checker check, Expr& expr);

// For an expression that stands as a statement.
void CheckDiscarded(Checker check, Expr& expr);

// Checks the `for` and `if` clauses of a comprehension or generator.
void CheckClauses(Checker check, Expr& comprehension);

// Makes `helper` do the work of `expr`, whose type must have come from TypeTable::Unknown.
void DelegateTo(Checker check, Expr& expr, Expr* helper);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_CHECK_EXPRESSIONS_H_
