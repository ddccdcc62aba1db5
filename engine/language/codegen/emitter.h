// Writes the bytecode of a function whose values have been given registers.

#ifndef MANYRUN_ENGINE_LANGUAGE_CODEGEN_EMITTER_H_
#define MANYRUN_ENGINE_LANGUAGE_CODEGEN_EMITTER_H_

#include <cstdint>

#include "engine/language/codegen/register_allocation.h"
#include "engine/language/ir/module.h"

namespace manyrun::codegen {

// Adds to the module's program. The functions that this one calls must have been emitted.
void EmitFunction(ir::Module& module, int32_t function, const Allocation& allocation);

}  // namespace manyrun::codegen

#endif  // MANYRUN_ENGINE_LANGUAGE_CODEGEN_EMITTER_H_
