// Lowers calls: of the model's functions and records, and of built-ins.

#ifndef MANYRUN_ENGINE_LANGUAGE_LOWERING_CALLS_H_
#define MANYRUN_ENGINE_LANGUAGE_LOWERING_CALLS_H_

#include <optional>

#include "engine/language/lowering/arguments.h"
#include "engine/language/lowering/context.h"

namespace manyrun::language {

ValueId LowerCall(Context& context, const Expr& call);

// Emits the one instruction of a built-in, whose receiver and arguments have been evaluated.
ValueId EmitBuiltin(Context& context, const Expr& call, std::optional<ValueId> receiver,
                    Arguments arguments);

// A call of `spawn` or `arrivals`, as this opcode.
ValueId StartProcess(Context& context, const Expr& call, Opcode opcode);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_LOWERING_CALLS_H_
