// Lowers `=`, `+=` and the like, and the targets of `for` and `with`.

#ifndef MANYRUN_ENGINE_LANGUAGE_LOWERING_ASSIGNMENTS_H_
#define MANYRUN_ENGINE_LANGUAGE_LOWERING_ASSIGNMENTS_H_

#include "engine/language/lowering/context.h"

namespace manyrun::language {

void LowerAssignment(Context& context, const Stmt& stmt);
void LowerUpdate(Context& context, const Stmt& stmt);

// The target is a name, an item, a field, or a tuple or list of targets.
void Assign(Context& context, const Expr& target, ValueId value);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_LOWERING_ASSIGNMENTS_H_
