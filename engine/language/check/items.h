#ifndef MANYRUN_ENGINE_LANGUAGE_CHECK_ITEMS_H_
#define MANYRUN_ENGINE_LANGUAGE_CHECK_ITEMS_H_

// The types of the items of lists, tuples, strings, dicts, sets and stores.

#include "engine/language/check/context.h"

namespace manyrun::language {

// Returns the type of `a[b]`, as it is read.
TypeId CheckIndex(Checker check, Expr& expr);

// For `a[b] = value`.
void CheckIndexTarget(Checker check, Expr& target, TypeId value);

// For an expression that is looped over. Returns the type of its items, and sets its `item_type`.
TypeId CheckIterable(Checker check, Expr& expr);

// The same for one that has its type.
TypeId ItemsOf(Checker check, Expr& subject);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_CHECK_ITEMS_H_
