#ifndef MANYRUN_ENGINE_LANGUAGE_LOWERING_BUILTIN_CALLS_H_
#define MANYRUN_ENGINE_LANGUAGE_LOWERING_BUILTIN_CALLS_H_

// Lowers calls of built-ins.

#include <optional>

#include "engine/language/lowering/arguments.h"
#include "engine/language/lowering/context.h"

namespace manyrun::language {

// For any but `spawn` and `arrivals`.
ValueId LowerBuiltinCall(Context& context, const Expr& call);

// Emits the one instruction of a built-in, whose receiver and arguments have been evaluated.
ValueId EmitBuiltin(Context& context, const Expr& call, std::optional<ValueId> receiver,
                    Values arguments);

// For a call that draws, just before it does: works out its stream, if that is not fixed.
void SelectStream(Context& context, const Expr& call, const Values& arguments);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_LOWERING_BUILTIN_CALLS_H_
