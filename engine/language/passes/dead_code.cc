// Mark and sweep: whatever has an effect is needed, and so is each value that a needed node uses.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/language/ir/control_flow.h"
#include "engine/language/ir/substitution.h"
#include "engine/language/passes/passes.h"

namespace manyrun::ir {
namespace {

// Failing counts as an effect: `1 / 0` is an error even if nothing uses it.
bool HasEffect(const Node& node) {
  if (node.op == Op::kInstruction) return !IsPure(node.opcode);
  return node.op == Op::kStore || node.is_terminator();
}

}  // namespace

void RemoveDeadCode(Module& /*module*/, Graph& graph) {
  const Predecessors predecessors(graph);
  const std::vector<ParameterPlace> places = FindParameterPlaces(graph);
  std::vector<bool> is_needed(graph.nodes.size());
  std::vector<ValueId> pending;
  const auto need = [&](ValueId value) {
    if (!IsNode(value) || is_needed[value]) return;
    is_needed[value] = true;
    pending.push_back(value);
  };

  for (const ValueId parameter : graph.blocks[0].parameters) need(parameter);
  for (const BasicBlock& block : graph.blocks) {
    for (const ValueId id : block.nodes) {
      if (HasEffect(graph.nodes[id])) need(id);
    }
  }
  while (!pending.empty()) {
    const ValueId id = pending.back();
    pending.pop_back();
    for (const ValueId operand : graph.nodes[id].operands) need(operand);
    if (graph.nodes[id].op != Op::kParameter) continue;
    for (const auto [source, index] : predecessors[places[id].block]) {
      need(graph.blocks[source].edges[index].arguments[places[id].index]);
    }
  }

  Substitution substitution(graph);
  for (const BasicBlock& block : graph.blocks) {
    for (const std::vector<ValueId>* ids : {&block.parameters, &block.nodes}) {
      for (const ValueId id : *ids) {
        if (!is_needed[id]) substitution.Delete(id);
      }
    }
  }
  substitution.Apply();
}

}  // namespace manyrun::ir
