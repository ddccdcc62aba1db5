// Name resolution: binds each name to a symbol, by Python's rules of scope.
//
// It also removes what is only a matter of names. Modules and the bodies of classes become part of
// the top level, `wards.Ward` and `Ward.count` become plain names, and a nested function becomes a
// closure that lists what it captures.

#ifndef MANYRUN_ENGINE_LANGUAGE_NAMES_RESOLVER_H_
#define MANYRUN_ENGINE_LANGUAGE_NAMES_RESOLVER_H_

#include <string_view>

#include "engine/language/names/modules.h"

namespace manyrun::language {

// Parses the model and what it imports. Puts the top level in the tree's `functions`.
void ResolveModel(std::string_view source, Modules& modules);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_NAMES_RESOLVER_H_
