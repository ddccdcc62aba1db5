// The fields of a `@dataclass` or `@record`.

#ifndef MANYRUN_ENGINE_LANGUAGE_NAMES_DATACLASSES_H_
#define MANYRUN_ENGINE_LANGUAGE_NAMES_DATACLASSES_H_

#include "engine/language/names/environment.h"

namespace manyrun::language {

// Returns whether the class has one of those decorators. A class that only inherits from a
// dataclass takes its fields and options here.
bool ReadClassDecorators(Environment& env, const Definition& definition, Class& self);

// Takes the fields out of the class's body, and gives it an `__init__` for `super()` to call.
void DeclareFields(Environment& env, Definition& definition, Class& self);

// Adds to `block` the statements that work out the defaults.
void ResolveFields(Environment& env, Class& self, Block& block);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_NAMES_DATACLASSES_H_
