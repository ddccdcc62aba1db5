// Definite assignment analysis: which reads of a variable need a check at run time.

#ifndef MANYRUN_ENGINE_LANGUAGE_ANALYSIS_DEFINITE_ASSIGNMENT_H_
#define MANYRUN_ENGINE_LANGUAGE_ANALYSIS_DEFINITE_ASSIGNMENT_H_

#include <span>

#include "engine/language/syntax/reporter.h"
#include "engine/language/syntax/syntax.h"

namespace manyrun::language {

// Sets `may_be_unassigned` on each read that some path reaches without an assignment, and reports
// each read that no assignment can reach. `functions` is from OrderByCalls.
void CheckAssignment(const SyntaxTree& tree, std::span<Definition* const> functions,
                     Reporter& reporter);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_ANALYSIS_DEFINITE_ASSIGNMENT_H_
