// Chooses the random stream of each call that draws. A stream's key depends only on the function,
// the distribution and the call's rank among such calls, so editing one function does not change
// the draws of another.

#ifndef MANYRUN_ENGINE_LANGUAGE_ANALYSIS_DRAW_SITES_H_
#define MANYRUN_ENGINE_LANGUAGE_ANALYSIS_DRAW_SITES_H_

#include "engine/bytecode/program.h"
#include "engine/language/syntax/syntax.h"

namespace manyrun::language {

// Gives each call that draws its `site`, and fills in the program's sites and stream keys.
void NumberDrawSites(const SyntaxTree& tree, Program& program);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_ANALYSIS_DRAW_SITES_H_
