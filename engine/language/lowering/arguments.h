// Evaluates the arguments of a call, in the order of the text, and fills in the defaults.

#ifndef MANYRUN_ENGINE_LANGUAGE_LOWERING_ARGUMENTS_H_
#define MANYRUN_ENGINE_LANGUAGE_LOWERING_ARGUMENTS_H_

#include "engine/language/lowering/context.h"

namespace manyrun::language {

// Each is by slot. `spawn` and `arrivals` have both.
struct Arguments {
  Values of_definition;
  // An option that is not a value has its integer here. A lambda has kNoFunction, and is left for
  // the caller to lower.
  Values of_builtin;
};

Arguments LowerArguments(Context& context, const Expr& call);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_LOWERING_ARGUMENTS_H_
