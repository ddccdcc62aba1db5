#ifndef MANYRUN_ENGINE_LANGUAGE_CHECK_SHORTHANDS_H_
#define MANYRUN_ENGINE_LANGUAGE_CHECK_SHORTHANDS_H_

// Calls that stand for something simpler, and are rewritten as that.

#include "engine/language/check/context.h"

namespace manyrun::language {

// Rewrites `str(x)` as an f-string, `dict()` as `{}`, and the like. Returns whether `call` changed.
bool RewriteShorthand(Checker check, Expr& call);

// Rewrites the first `*x` of a call as `x[0], x[1], ...`. The type of `x` must be known. Returns
// false after an error.
bool ExpandStarredArgument(Checker check, Expr& call);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_CHECK_SHORTHANDS_H_
