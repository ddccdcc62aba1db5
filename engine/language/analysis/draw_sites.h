#ifndef MANYRUN_ENGINE_LANGUAGE_ANALYSIS_DRAW_SITES_H_
#define MANYRUN_ENGINE_LANGUAGE_ANALYSIS_DRAW_SITES_H_

#include "engine/bytecode/program.h"
#include "engine/language/syntax/syntax.h"

namespace manyrun::language {

// Gives each call that draws its `site`, and fills in the program's sites and stream keys.
void NumberDrawSites(const SyntaxTree& tree, Program& program);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_ANALYSIS_DRAW_SITES_H_
