#ifndef MANYRUN_ENGINE_LANGUAGE_NAMES_LOOP_VARIABLES_H_
#define MANYRUN_ENGINE_LANGUAGE_NAMES_LOOP_VARIABLES_H_

// A variable keeps one type, but people reuse a name such as `item` in loops over different things.

#include "engine/language/syntax/syntax.h"

namespace manyrun::language {

// If a variable is used only within the `for` loops that bind it, gives each loop one of its own.
// No value passes from one loop to the next, so nothing can tell. The function has been resolved.
void SeparateLoopVariables(SyntaxTree& tree, Definition& function);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_NAMES_LOOP_VARIABLES_H_
