// The rules for declaring a model's parameters and objects.

#ifndef MANYRUN_ENGINE_LANGUAGE_ANALYSIS_DECLARATIONS_H_
#define MANYRUN_ENGINE_LANGUAGE_ANALYSIS_DECLARATIONS_H_

#include "engine/language/check/types.h"
#include "engine/language/syntax/reporter.h"
#include "engine/language/syntax/syntax.h"

namespace manyrun::language {

// Checks that parameters and objects are declared at top level, that each keeps its name, and that
// every replication of a scenario makes the same objects. Sets Symbol::is_object.
void CheckDeclarations(SyntaxTree& tree, const TypeTable& types, Reporter& reporter);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_ANALYSIS_DECLARATIONS_H_
