#ifndef MANYRUN_ENGINE_LANGUAGE_CHECK_STATEMENTS_H_
#define MANYRUN_ENGINE_LANGUAGE_CHECK_STATEMENTS_H_

// Checks statements.

#include "engine/language/check/context.h"

namespace manyrun::language {

// Checks the body of `check.function`.
void CheckBody(Checker check);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_CHECK_STATEMENTS_H_
