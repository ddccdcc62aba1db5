// Checks the arguments of a built-in against what its parameters accept (see builtins.h). `item` is
// the type that the items of the call share.

#ifndef MANYRUN_ENGINE_LANGUAGE_CHECK_BUILTIN_ARGUMENTS_H_
#define MANYRUN_ENGINE_LANGUAGE_CHECK_BUILTIN_ARGUMENTS_H_

#include "engine/language/check/builtins.h"
#include "engine/language/check/type_solver.h"

namespace manyrun::language {

// For an argument that is bound to a parameter.
void CheckArgument(TypeSolver& solver, const Builtin& builtin, Expr& argument, TypeId item);

// The two halves of CheckArgument, for a method. The first infers the argument's own type. The
// second must wait until the receiver's type tells which method is called.
void CheckValueOrLambda(TypeSolver& solver, Expr& argument, bool is_key);
void FitArgument(TypeSolver& solver, const Builtin& builtin, Expr& argument, TypeId item);

// Checks the positional arguments of a built-in that takes any number of them.
void CheckVariadic(TypeSolver& solver, Expr& call, TypeId item);

// For an argument of `print` or the message of `assert`, where a string is allowed.
void CheckPrintable(TypeSolver& solver, Expr& expr);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_CHECK_BUILTIN_ARGUMENTS_H_
