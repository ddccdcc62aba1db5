// The VM calls a class's `__lt__`, `__eq__`, `__str__` or `__repr__` in the middle of an
// instruction, where no process can be suspended and the simulation's queues may be half updated.

#include <cstdint>
#include <vector>

#include "engine/language/passes/passes.h"

namespace manyrun::ir {
namespace {

bool NeedsProcess(Opcode opcode) {
  return MayBlock(opcode) || Has(opcode, trait::kStartsProcesses) || Has(opcode, trait::kWakes) ||
         opcode == Opcode::kMe || opcode == Opcode::kRelease || opcode == Opcode::kLeaveWith;
}

void MarkFunctionsThatNeedProcess(Module& module) {
  std::vector<Function>& functions = module.program().functions;
  std::vector<std::vector<int32_t>> callers(functions.size());
  std::vector<int32_t> pending;
  for (const int32_t function : module.functions()) {
    ForEachNode(module.graph(function), [&](const Node& node) {
      if (node.has_opcode() && NeedsProcess(node.opcode)) pending.push_back(function);
      if (node.Is(Opcode::kCall)) callers[node.immediates[0]].push_back(function);
    });
  }
  while (!pending.empty()) {
    const int32_t function = pending.back();
    pending.pop_back();
    if (functions[function].needs_process) continue;
    functions[function].needs_process = true;
    pending.insert(pending.end(), callers[function].begin(), callers[function].end());
  }
}

}  // namespace

void PrepareMethods(Module& module) {
  const std::vector<int32_t> methods = MethodsOf(module.program());
  if (methods.empty()) return;
  module.NoteMethods();
  for (const int32_t method : methods) {
    module.body(method).is_required = true;
    module.body(method).is_small = false;
    module.body(method).has_unknown_callers = true;
  }
  MarkFunctionsThatNeedProcess(module);
}

}  // namespace manyrun::ir
