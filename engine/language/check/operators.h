// The types of arithmetic and comparisons.

#ifndef MANYRUN_ENGINE_LANGUAGE_CHECK_OPERATORS_H_
#define MANYRUN_ENGINE_LANGUAGE_CHECK_OPERATORS_H_

#include "engine/language/check/type_solver.h"

namespace manyrun::language {

// The result of one operator, whose operands have been checked. `left` is the type of the chain so
// far, which starts with `first`.
TypeId ArithmeticType(TypeSolver& solver, const ChainOperator& step, Expr& first, TypeId left,
                      Expr& right);

// Returns the type of a chain such as `a + b - c`.
TypeId CheckArithmetic(TypeSolver& solver, Expr& chain);

// Checks a chain such as `a < b <= c`.
void CheckComparison(TypeSolver& solver, Expr& chain);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_CHECK_OPERATORS_H_
