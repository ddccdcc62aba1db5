#ifndef MANYRUN_ENGINE_LANGUAGE_LOWERING_BUILTIN_CALLS_H_
#define MANYRUN_ENGINE_LANGUAGE_LOWERING_BUILTIN_CALLS_H_

// Lowers calls of built-ins.

#include <optional>
#include <span>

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

// Gives each Log the columns of all the calls that may add to it, in the order of the text.
void DeclareLogColumns(ModelContext& model, std::span<Definition* const> functions);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_LOWERING_BUILTIN_CALLS_H_
