// The first pass over a module: it declares the globals, so that code can use those that are
// defined further down.

#ifndef MANYRUN_ENGINE_LANGUAGE_NAMES_DECLARATIONS_H_
#define MANYRUN_ENGINE_LANGUAGE_NAMES_DECLARATIONS_H_

#include "absl/functional/function_ref.h"
#include "engine/language/names/modules.h"

namespace manyrun::language {

// Loads the modules that this one imports too.
void DeclareGlobals(Modules& modules, Module& module);

// Visits each name that the block binds, or declares `global` or `nonlocal`. It does not look into
// the functions and classes that the block defines.
void ForEachBinding(SyntaxTree& tree, const Block& block,
                    absl::FunctionRef<void(const Stmt&, const Expr& name)> visit);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_NAMES_DECLARATIONS_H_
