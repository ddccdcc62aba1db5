#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "engine/bytecode/components.h"
#include "engine/language/passes/passes.h"
#include "engine/language/passes/pipeline.h"

namespace manyrun::ir {
namespace {

// Callees come first. Where that leaves a choice, the order that lowering gave is kept.
void OrderByComponents(Module& module) {
  const std::vector<int32_t> functions = module.functions();
  std::vector<int32_t> ranks(module.program().functions.size());
  for (int32_t rank = 0; const int32_t function : functions) ranks[function] = rank++;
  std::vector<std::vector<int32_t>> callees(functions.size());
  for (const int32_t function : functions) {
    ForEachNode(module.graph(function), [&](const Node& node) {
      if (!node.has_opcode() || !OpensFrame(node.opcode)) return;
      for (const int32_t callee : node.callees()) callees[ranks[function]].push_back(ranks[callee]);
    });
  }
  std::vector<int32_t> order;
  ForEachStrongComponent(callees, [&](std::span<const int32_t> component, bool is_cycle) {
    for (const int32_t rank : component) {
      const int32_t function = order.emplace_back(functions[rank]);
      if (!is_cycle) continue;
      Function& facts = module.program().functions[function];
      if (module.body(function).is_callback) throw CallbackOnCycle{facts.span};
      module.body(function).cycle = functions[component[0]];
      module.body(function).is_small = false;  // A call of a small function counts no depth.
      facts.is_recursive = true;
    }
  });
  module.SetOrder(std::move(order));
}

// Moves the function's body to a new function, which it returns, and leaves only a call to that.
int32_t WrapInCall(Module& module, int32_t function) {
  Function facts = module.program().functions[function];
  const SourceSpan span = facts.span;
  facts.is_process = false;
  const int32_t inner = module.AddFunction(std::move(facts));
  module.program().functions[function].is_recursive = false;
  module.program().functions[function].is_wrapper = true;
  module.body(inner) = std::exchange(module.body(function), {.is_required = true});

  Graph& graph = module.graph(function);
  const BlockId block = graph.AddBlock();
  Node call = {.opcode = Opcode::kCall, .type = kAny, .immediates = {inner}, .span = span};
  for (const ValueId parameter : module.graph(inner).blocks[0].parameters) {
    call.operands.push_back(graph.AddParameter(block, module.graph(inner).nodes[parameter].type));
  }
  const ValueId result = graph.Append(block, std::move(call));
  graph.Append(block, {.op = Op::kReturn, .operands = {result}, .span = span});
  return inner;
}

// A recursive function needs the register below its frame, which a process's own function lacks.
void WrapRecursiveProcesses(Module& module) {
  const Program& program = module.program();
  std::vector<bool> is_output(program.functions.size());
  for (const int32_t function : program.outputs) is_output[function] = true;
  std::vector<int32_t> called_as(program.functions.size());
  std::vector<int32_t> order = module.functions();
  std::vector<int32_t> wrappers;
  for (int32_t& function : order) {
    called_as[function] = function;
    const bool is_started = program.functions[function].is_process || is_output[function];
    if (!is_started || !module.body(function).cycle) continue;
    wrappers.push_back(function);
    function = called_as[wrappers.back()] = WrapInCall(module, function);
  }
  if (wrappers.empty()) return;
  for (const int32_t function : order) {
    ForEachNode(module.graph(function), [&](Node& node) {
      if (node.Is(Opcode::kCall)) node.immediates[0] = called_as[node.immediates[0]];
    });
  }
  order.insert(order.end(), wrappers.begin(), wrappers.end());
  module.SetOrder(std::move(order));
}

}  // namespace

void FindCycles(Module& module) {
  OrderByComponents(module);
  WrapRecursiveProcesses(module);
}

}  // namespace manyrun::ir
