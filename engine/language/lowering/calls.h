#ifndef MANYRUN_ENGINE_LANGUAGE_LOWERING_CALLS_H_
#define MANYRUN_ENGINE_LANGUAGE_LOWERING_CALLS_H_

// Lowers calls of the model's functions and classes, and the starting of processes.

#include "engine/language/lowering/arguments.h"
#include "engine/language/lowering/context.h"

namespace manyrun::language {

ValueId LowerCall(Context& context, const Expr& call);

// Calls or starts the target that `call` has for an object of this class. `call` may be the read of
// a property.
ValueId CallTargetFor(Context& context, const Expr& call, const Class& type, ValueId object,
                      const Arguments& arguments);

ValueId EmitCall(Context& context, const Definition& callee, Values arguments, SourceSpan span);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_LOWERING_CALLS_H_
