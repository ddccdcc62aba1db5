#ifndef MANYRUN_ENGINE_LANGUAGE_ANALYSIS_DEFINITE_ASSIGNMENT_H_
#define MANYRUN_ENGINE_LANGUAGE_ANALYSIS_DEFINITE_ASSIGNMENT_H_

#include <span>

#include "engine/language/syntax/reporter.h"
#include "engine/language/syntax/syntax.h"

namespace manyrun::language {

// Sets `may_be_unassigned` wherever a variable is not sure to have been assigned, and reports
// where it is sure not to have been. `functions` is from OrderByCalls.
void CheckAssignment(const SyntaxTree& tree, std::span<Definition* const> functions,
                     Reporter& reporter);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_ANALYSIS_DEFINITE_ASSIGNMENT_H_
