// The rules for declaring a model's parameters and objects.

#ifndef MANYRUN_ENGINE_LANGUAGE_ANALYSIS_DECLARATIONS_H_
#define MANYRUN_ENGINE_LANGUAGE_ANALYSIS_DECLARATIONS_H_

#include "engine/language/syntax/reporter.h"
#include "engine/language/syntax/syntax.h"
#include "engine/language/types/types.h"

namespace manyrun::language {

// Checks that parameters are declared at top level and never change. Sets Symbol::is_object on each
// global that is assigned objects directly, as in `beds = [Resource(1) for ...]`, and so names
// them. Other objects are named by the VM. Also sets Definition::is_fixed.
void CheckDeclarations(SyntaxTree& tree, const TypeTable& types, Reporter& reporter);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_ANALYSIS_DECLARATIONS_H_
