// Resolves a `def`, or a lambda that is used as a value.

#ifndef MANYRUN_ENGINE_LANGUAGE_NAMES_FUNCTIONS_H_
#define MANYRUN_ENGINE_LANGUAGE_NAMES_FUNCTIONS_H_

#include <span>
#include <string>
#include <string_view>

#include "engine/language/names/environment.h"

namespace manyrun::language {

// These add to `block` the statements that work out the defaults.
void ResolveTopLevelFunction(Environment& env, Definition& function, Block& block);
void ResolveMethod(Environment& env, Definition& method, Class& owner, Block& block);

// Gives the kClosure that makes a value of a nested function or a lambda.
Expr* ResolveClosure(Environment& env, Definition& function);

// As in Python, a default is worked out once, where it is written. Returns what stands for it.
Expr* HoistDefault(Environment& env, const std::string& owner, const Field& field, Expr* value,
                   Block& block);

// `noun` is "parameter" or "field".
void CheckFields(Environment& env, std::span<const Field> fields, std::string_view noun,
                 SourceSpan span);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_NAMES_FUNCTIONS_H_
