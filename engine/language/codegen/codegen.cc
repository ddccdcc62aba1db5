#include "engine/language/codegen/codegen.h"

#include <cstdint>
#include <utility>

#include "engine/language/codegen/emitter.h"
#include "engine/language/codegen/peephole.h"
#include "engine/language/codegen/register_allocation.h"

namespace manyrun::codegen {

Program Generate(ir::Module module, PassSet passes) {
  // Callees come first, so each caller knows how large their frames are.
  for (const int32_t function : module.functions()) {
    EmitFunction(
        module, function,
        AllocateRegisters(module, module.graph(function), module.body(function).is_callback,
                          passes.Has(Pass::kCoalescing)));
  }
  Program program = std::move(module.program());
  if (passes.Has(Pass::kCallFusion)) SpecializeCalls(program);
  return program;
}

}  // namespace manyrun::codegen
