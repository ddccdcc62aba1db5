// Resolves a `class`. Its variables become globals, and its methods become functions.

#ifndef MANYRUN_ENGINE_LANGUAGE_NAMES_CLASSES_H_
#define MANYRUN_ENGINE_LANGUAGE_NAMES_CLASSES_H_

#include "engine/language/names/environment.h"

namespace manyrun::language {

// Reads its decorators and its base, and declares its members.
Class& DeclareClass(Environment& env, Definition& definition);

// Adds to `block` the statements that run where the class is defined.
void ResolveClass(Environment& env, Definition& definition, Class& self, Block& block);

// Finds or adds a variable of the class itself.
Symbol* DeclareClassVariable(Environment& env, Class& self, const std::string& name,
                             SourceSpan span);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_NAMES_CLASSES_H_
