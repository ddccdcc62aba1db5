// An optimistic analysis. Every value that could be whole is first assumed to be, and one that
// depends on a value that is not then loses the mark. So a counter in a loop keeps it.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "engine/language/passes/passes.h"

namespace manyrun::ir {

void InferWholeNumbers(Module& module, Graph& graph) {
  using Dependency = std::pair<ValueId, ValueId>;  // The second is whole only if the first is.
  std::vector<Dependency> dependencies;
  std::vector<ValueId> fractional;
  const auto depend = [&](ValueId value, ValueId on) {
    const std::optional<double> constant = module.NumberOf(on);
    if (IsNode(on)) {
      dependencies.emplace_back(on, value);
    } else if (on != kUndefinedValue && (!constant || *constant != std::floor(*constant))) {
      fractional.push_back(value);
    }
  };

  for (const BasicBlock& block : graph.blocks) {
    for (const ValueId id : block.nodes) {
      const Node& node = graph.nodes[id];
      if (node.has_opcode() && Has(node.opcode, trait::kKeepsWhole)) {
        for (const ValueId operand : node.operands) depend(id, operand);
      } else if (!node.has_opcode() || !Has(node.opcode, trait::kGivesWhole)) {
        fractional.push_back(id);
      }
    }
    for (const Edge& edge : block.edges) {
      for (size_t i = 0; i < edge.arguments.size(); ++i) {
        depend(graph.blocks[edge.target].parameters[i], edge.arguments[i]);
      }
    }
  }
  for (const ValueId parameter : graph.blocks[0].parameters) fractional.push_back(parameter);

  std::ranges::sort(dependencies);
  for (Node& node : graph.nodes) node.type.is_whole = true;
  while (!fractional.empty()) {
    const ValueId value = fractional.back();
    fractional.pop_back();
    if (!std::exchange(graph.nodes[value].type.is_whole, false)) continue;
    for (const auto& [on, dependent] :
         std::ranges::equal_range(dependencies, value, {}, &Dependency::first)) {
      fractional.push_back(dependent);
    }
  }
}

}  // namespace manyrun::ir
