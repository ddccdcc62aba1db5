#ifndef MANYRUN_ENGINE_LANGUAGE_CHECK_FINAL_CHECKS_H_
#define MANYRUN_ENGINE_LANGUAGE_CHECK_FINAL_CHECKS_H_

// The checks that can be made only when type inference is over.

#include "engine/language/check/context.h"

namespace manyrun::language {

// Settles the DeferredChecks. The classes must have been laid out.
void RunFinalChecks(Checker check);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_CHECK_FINAL_CHECKS_H_
