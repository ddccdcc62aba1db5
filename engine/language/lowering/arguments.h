// Evaluates the arguments of a call, in the order of the text.

#ifndef MANYRUN_ENGINE_LANGUAGE_LOWERING_ARGUMENTS_H_
#define MANYRUN_ENGINE_LANGUAGE_LOWERING_ARGUMENTS_H_

#include "absl/container/flat_hash_map.h"
#include "engine/language/lowering/context.h"

namespace manyrun::language {

struct Arguments {
  // For a call that has targets: the value of each argument that is written.
  absl::flat_hash_map<const Expr*, ValueId> given;
  // By slot, with the defaults. A lambda has
  // kNoFunction, and is left for the caller to lower.
  Values of_builtin;
};

Arguments LowerArguments(Context& context, const Expr& call);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_LOWERING_ARGUMENTS_H_
