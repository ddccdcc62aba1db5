// The types of what is assigned to: names, items, fields, and tuples of these.

#ifndef MANYRUN_ENGINE_LANGUAGE_CHECK_TARGETS_H_
#define MANYRUN_ENGINE_LANGUAGE_CHECK_TARGETS_H_

#include "engine/language/check/type_solver.h"

namespace manyrun::language {

// Checks that `target` can take a value of this type.
void CheckTarget(TypeSolver& solver, Expr& target, TypeId type);

// Refuses an item of a tuple, and an attribute of an object or exception.
void RequireChangeable(TypeSolver& solver, Expr& target);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_CHECK_TARGETS_H_
