// The types of calls. Each call is bound to the function, record or built-in that it calls.

#ifndef MANYRUN_ENGINE_LANGUAGE_CHECK_CALLS_H_
#define MANYRUN_ENGINE_LANGUAGE_CHECK_CALLS_H_

#include "engine/language/check/type_solver.h"

namespace manyrun::language {

// Returns the type of any call whose value is used.
TypeId CheckCall(TypeSolver& solver, Expr& call);

// For a call of one of the model's own functions or records.
TypeId CheckDefinitionCall(TypeSolver& solver, Expr& call, bool is_used);

// For a call of a built-in function. For `range`, `enumerate` and `zip`, returns the type of the
// items.
TypeId CheckBuiltinCall(TypeSolver& solver, Expr& call);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_CHECK_CALLS_H_
