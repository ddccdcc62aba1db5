// Lowers `with` and `try`, and the ways out of them: `break`, `continue`, `return` and exceptions.

#ifndef MANYRUN_ENGINE_LANGUAGE_LOWERING_SCOPES_H_
#define MANYRUN_ENGINE_LANGUAGE_LOWERING_SCOPES_H_

#include "engine/language/lowering/context.h"

namespace manyrun::language {

void LowerWith(Context& context, const Stmt& stmt);
void LowerTry(Context& context, const Stmt& stmt);

// Leaves the scopes that lie between here and where the exit goes. `result` is for a `return`.
void Leave(Context& context, Exit exit, ValueId result, SourceSpan span);

void Reraise(Context& context, const Exception& exception, SourceSpan span);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_LOWERING_SCOPES_H_
