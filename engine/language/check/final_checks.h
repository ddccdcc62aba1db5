// The checks that can be made only when type inference is over.

#ifndef MANYRUN_ENGINE_LANGUAGE_CHECK_FINAL_CHECKS_H_
#define MANYRUN_ENGINE_LANGUAGE_CHECK_FINAL_CHECKS_H_

#include "engine/language/check/type_solver.h"

namespace manyrun::language {

// Settles the solver's DeferredChecks, and checks the fields of each record.
void RunFinalChecks(const SyntaxTree& tree, TypeSolver& solver);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_CHECK_FINAL_CHECKS_H_
