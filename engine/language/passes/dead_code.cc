// Mark and sweep: whatever has an effect is needed, and so is each value that a needed node uses.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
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

// By parameter of the function: whether it may go, because nothing uses it.
std::vector<bool> FindUnusedParameters(const Body& body) {
  const Graph& graph = body.graph;
  std::vector<bool> is_used(graph.nodes.size(), body.is_callback || body.has_unknown_callers);
  for (BlockId block = 0; block < graph.block_count(); ++block) {
    ForEachUse(graph, block, [&](ValueId value) {
      if (IsNode(value)) is_used[value] = true;
    });
  }
  std::vector<bool> is_unused;
  for (const ValueId parameter : graph.blocks[0].parameters)
    is_unused.push_back(!is_used[parameter]);
  return is_unused;
}

// The flags are for the last of the values.
void EraseFlagged(auto& values, const std::vector<bool>& flags) {
  size_t kept = values.size() - flags.size();
  for (size_t from = kept; const bool is_erased : flags) {
    if (!is_erased) values[kept++] = values[from];
    ++from;
  }
  values.resize(kept);
}

}  // namespace

void RemoveDeadArguments(Module& module) {
  absl::flat_hash_map<int32_t, std::vector<bool>> unused;  // Of each function that is called.
  for (const int32_t function : module.functions()) {
    ForEachNode(module.graph(function), [&](const Node& node) {
      for (const int32_t callee : node.callees()) {
        if (!unused.contains(callee)) unused[callee] = FindUnusedParameters(module.body(callee));
      }
    });
  }
  for (const int32_t function : module.functions()) {
    Graph& graph = module.graph(function);
    if (unused.contains(function)) EraseFlagged(graph.blocks[0].parameters, unused[function]);
    ForEachNode(graph, [&](Node& node) {
      const auto callees = node.callees();  // Only callbacks come in pairs.
      if (!callees.empty()) EraseFlagged(node.operands, unused[callees[0]]);
    });
  }
}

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
