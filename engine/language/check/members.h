// The types of attributes: the fields of records and exceptions, and the properties of objects.

#ifndef MANYRUN_ENGINE_LANGUAGE_CHECK_MEMBERS_H_
#define MANYRUN_ENGINE_LANGUAGE_CHECK_MEMBERS_H_

#include "engine/language/check/type_solver.h"

namespace manyrun::language {

// Returns the type of `a.b`, which stays unknown until that of `a` is known.
TypeId CheckAttribute(TypeSolver& solver, Expr& expr);

// Looks the attribute up in a known type, and sets its `field` or `builtin`.
TypeId AttributeOf(TypeSolver& solver, Expr& expr, TypeId owner);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_CHECK_MEMBERS_H_
