// Resolves the names in statements.

#ifndef MANYRUN_ENGINE_LANGUAGE_NAMES_STATEMENTS_H_
#define MANYRUN_ENGINE_LANGUAGE_NAMES_STATEMENTS_H_

#include "engine/language/names/environment.h"

namespace manyrun::language {

// Gives the statements of the module's top level, with those of the modules that it runs.
Block ResolveModule(Modules& modules, Module& module);

void ResolveBlock(Environment& env, Block& block);

// Adds to `block` the statement, or what stands for it.
void ResolveStatement(Environment& env, Stmt& stmt, Block& block);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_NAMES_STATEMENTS_H_
