// Facts about a model's code that bear on its outcomes or its fingerprint. They are read off the
// IR before any pass has run, so that improving a pass cannot change them.

#ifndef MANYRUN_ENGINE_LANGUAGE_LOWERING_CODE_FACTS_H_
#define MANYRUN_ENGINE_LANGUAGE_LOWERING_CODE_FACTS_H_

#include "engine/language/analysis/model_features.h"
#include "engine/language/ir/module.h"
#include "engine/language/lowering/builder.h"

namespace manyrun::language {

// Sets Program::opcodes, and adds to Program::revisions.
void RecordCodeFacts(ir::Module& module, const Features& features, const Emitted& emitted);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_LOWERING_CODE_FACTS_H_
