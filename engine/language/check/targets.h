#ifndef MANYRUN_ENGINE_LANGUAGE_CHECK_TARGETS_H_
#define MANYRUN_ENGINE_LANGUAGE_CHECK_TARGETS_H_

// The types of what is assigned to: names, items, attributes, and tuples of these.

#include "engine/language/check/context.h"

namespace manyrun::language {

// Lets values of this type flow into `target`.
void CheckTarget(Checker check, Expr& target, TypeId type);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_CHECK_TARGETS_H_
