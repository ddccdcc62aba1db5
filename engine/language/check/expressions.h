// The types of expressions. Checking one sets the `type` of each value within it.

#ifndef MANYRUN_ENGINE_LANGUAGE_CHECK_EXPRESSIONS_H_
#define MANYRUN_ENGINE_LANGUAGE_CHECK_EXPRESSIONS_H_

#include <span>
#include <string_view>

#include "engine/language/check/type_solver.h"

namespace manyrun::language {

// Returns the type of an expression whose value is used.
TypeId CheckExpression(TypeSolver& solver, Expr& expr);

// For an expression that is only tested. Anything can be true or false, so the operands of `and`
// and `or` need not share a type.
void CheckCondition(TypeSolver& solver, Expr& expr);

// For an expression that stands as a statement.
void CheckDiscarded(TypeSolver& solver, Expr& expr);

// Returns the one type that all of `exprs` must have. `subject` and `hint` are for the error.
TypeId CheckSameType(TypeSolver& solver, std::span<Expr* const> exprs, std::string_view subject,
                     std::string_view hint);

// For an expression that is looped over. Returns the type of its items.
TypeId CheckIterable(TypeSolver& solver, Expr& expr);

// Checks the `for` and `if` clauses of a comprehension or generator.
void CheckClauses(TypeSolver& solver, Expr& comprehension);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_CHECK_EXPRESSIONS_H_
