// An Enum's members are objects that the top level makes once, so they compare by identity. An
// IntEnum's are constant numbers.

#ifndef MANYRUN_ENGINE_LANGUAGE_NAMES_ENUMS_H_
#define MANYRUN_ENGINE_LANGUAGE_NAMES_ENUMS_H_

#include "engine/language/names/environment.h"

namespace manyrun::language {

void DeclareEnum(Environment& env, const Definition& definition, Class& self);

// Takes the members out of the class's body, and adds to `block` the statements that make them.
void ResolveEnum(Environment& env, Definition& definition, Class& self, Block& block);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_NAMES_ENUMS_H_
