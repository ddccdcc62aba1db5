// The type checker. This module walks definitions and statements. The others in this folder each
// check one kind of expression, and type_solver.h explains the inference that they share.

#ifndef MANYRUN_ENGINE_LANGUAGE_CHECK_CHECKER_H_
#define MANYRUN_ENGINE_LANGUAGE_CHECK_CHECKER_H_

#include "engine/language/check/types.h"
#include "engine/language/syntax/reporter.h"
#include "engine/language/syntax/syntax.h"

namespace manyrun::language {

// Infers the type of every expression from the whole model, and binds calls to what they call.
// A type that stays unknown has no values but None.
void CheckTypes(SyntaxTree& tree, TypeTable& types, Reporter& reporter);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_CHECK_CHECKER_H_
