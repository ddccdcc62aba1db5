// A model's `clock(...)`, and the built-ins that depend on it.

#ifndef MANYRUN_ENGINE_LANGUAGE_NAMES_CLOCK_H_
#define MANYRUN_ENGINE_LANGUAGE_NAMES_CLOCK_H_

#include "engine/language/names/environment.h"
#include "engine/language/names/modules.h"

namespace manyrun::language {

// Moves the call of `clock` from the model's top level to SyntaxTree::clock. This comes before any
// name is resolved, so that the modules that the model imports have the clock too.
void TakeClock(Modules& modules, Module& model);

// Each returns whether `expr` was for it: a name that no scope has, or `Schedule.weekly`.
bool ResolveClockName(Environment& env, Expr& expr);
bool ResolveWeekly(Environment& env, Expr& expr);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_NAMES_CLOCK_H_
