// Lowers statements, and the plain control flow among them.

#ifndef MANYRUN_ENGINE_LANGUAGE_LOWERING_STATEMENTS_H_
#define MANYRUN_ENGINE_LANGUAGE_LOWERING_STATEMENTS_H_

#include "engine/language/lowering/context.h"

namespace manyrun::language {

void LowerBlock(Context& context, const Block& block);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_LOWERING_STATEMENTS_H_
