#include "engine/language/ir/substitution.h"

#include <cstddef>
#include <iterator>
#include <utility>

namespace manyrun::ir {

void Substitution::Replace(ValueId node, ValueId value) {
  while (replacements_.size() < graph_.nodes.size()) {
    replacements_.push_back(static_cast<ValueId>(replacements_.size()));
  }
  replacements_[node] = value;
}

bool Substitution::IsReplaced(ValueId value) const {
  return IsNode(value) && value < std::ssize(replacements_) && replacements_[value] != value;
}

ValueId Substitution::Resolve(ValueId value) {
  ValueId result = value;
  while (IsReplaced(result)) result = replacements_[result];
  // Path compression keeps a long chain of copies from taking quadratic time.
  while (value != result) value = std::exchange(replacements_[value], result);
  return result;
}

void Substitution::Apply() {
  if (replacements_.empty()) return;
  const auto is_replaced = [this](ValueId id) { return IsReplaced(id); };
  for (BlockId block = 0; block < graph_.block_count(); ++block) {
    std::erase_if(graph_.blocks[block].nodes, is_replaced);
    for (Edge& edge : graph_.blocks[block].edges) {
      const std::vector<ValueId>& parameters = graph_.blocks[edge.target].parameters;
      size_t kept = 0;
      for (size_t i = 0; i < parameters.size(); ++i) {
        if (!IsReplaced(parameters[i])) edge.arguments[kept++] = edge.arguments[i];
      }
      edge.arguments.resize(kept);
    }
    ForEachUse(graph_, block, [this](ValueId& value) { value = Resolve(value); });
  }
  for (BasicBlock& block : graph_.blocks) std::erase_if(block.parameters, is_replaced);
  replacements_.clear();
}

}  // namespace manyrun::ir
