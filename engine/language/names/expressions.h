// Resolves the names in expressions.

#ifndef MANYRUN_ENGINE_LANGUAGE_NAMES_EXPRESSIONS_H_
#define MANYRUN_ENGINE_LANGUAGE_NAMES_EXPRESSIONS_H_

#include <cstdint>
#include <string_view>

#include "engine/language/names/environment.h"

namespace manyrun::language {

void ResolveExpression(Environment& env, Expr& expr);

// With `stays_fresh`, the value is one that nothing else refers to yet.
void ResolveTarget(Environment& env, Expr& target, bool stays_fresh = false);

void NoteRead(Environment& env, Symbol& symbol);

// The ExceptionKind bits of "Timeout" and the like, or 0.
int32_t ExceptionsNamed(std::string_view name);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_NAMES_EXPRESSIONS_H_
