#include "engine/language/codegen/codegen.h"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "engine/language/codegen/emitter.h"
#include "engine/language/codegen/peephole.h"
#include "engine/language/codegen/register_allocation.h"

namespace manyrun::codegen {
namespace {

// The functions of a cycle share a frame, so each needs as much room as the largest.
void ShareFrame(Program& program, const std::vector<int32_t>& cycle) {
  int32_t largest = 0;
  for (const int32_t function : cycle) {
    largest = std::max(largest, program.functions[function].stack_size);
  }
  for (const int32_t function : cycle) program.functions[function].stack_size = largest;
}

}  // namespace

Program Generate(ir::Module module, PassSet passes) {
  // Callees come first, so each caller knows how large their frames are.
  std::vector<int32_t> cycle;  // Those emitted so far of the latest cycle.
  for (const int32_t function : module.functions()) {
    if (!cycle.empty() && module.body(cycle[0]).cycle != module.body(function).cycle) {
      ShareFrame(module.program(), std::exchange(cycle, {}));
    }
    if (module.body(function).cycle) cycle.push_back(function);
    EmitFunction(
        module, function,
        AllocateRegisters(module, module.graph(function), module.body(function).is_callback,
                          passes.Has(Pass::kCoalescing)));
  }
  ShareFrame(module.program(), cycle);
  Program program = std::move(module.program());
  if (passes.Has(Pass::kCallFusion)) SpecializeCalls(program);
  return program;
}

}  // namespace manyrun::codegen
