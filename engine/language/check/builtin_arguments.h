#ifndef MANYRUN_ENGINE_LANGUAGE_CHECK_BUILTIN_ARGUMENTS_H_
#define MANYRUN_ENGINE_LANGUAGE_CHECK_BUILTIN_ARGUMENTS_H_

// Checks the arguments of a built-in against what its parameters accept (see builtins.h). The call
// must have its `builtin` and its `element_type`.

#include "engine/language/check/context.h"

namespace manyrun::language {

// For an argument that is bound to a parameter.
void CheckArgument(Checker check, Expr& call, Expr& argument);

// Checks the positional arguments of a built-in that takes any number of them.
void CheckVariadic(Checker check, Expr& call);

// The arguments of a Log's `add`.
void CheckLogRow(Checker check, Expr& call);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_CHECK_BUILTIN_ARGUMENTS_H_
