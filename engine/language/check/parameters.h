// Checks `param` and `table`, and works out what an experiment may give them.

#ifndef MANYRUN_ENGINE_LANGUAGE_CHECK_PARAMETERS_H_
#define MANYRUN_ENGINE_LANGUAGE_CHECK_PARAMETERS_H_

#include "engine/language/check/context.h"

namespace manyrun::language {

// For a call that has been bound to its built-in. Once inference has settled, the call gets a
// `parameter_type`, and a `helper` that is a kTuple of the defaults of the fields within it.
TypeId CheckParameter(Checker check, Expr& call);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_CHECK_PARAMETERS_H_
