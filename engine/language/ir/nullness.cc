// An optimistic analysis: a block's parameter may be absent only once one of its arguments is found
// to be. So a total in a loop needs no check.

#include "engine/language/ir/nullness.h"

#include <algorithm>
#include <cstddef>
#include <utility>

namespace manyrun::ir {
namespace {

constexpr uint8_t kMayBeNone = 1;
constexpr uint8_t kMayBeUnassigned = 2;

uint8_t AbsencesOfResult(const Node& node) {
  using enum Opcode;
  if (!node.has_opcode() || node.Is(kGetField) || node.Is(kMove) || node.Is(kCall)) {
    return kMayBeNone | kMayBeUnassigned;
  }
  // An instruction can give None only by fetching it from somewhere.
  const bool may_fetch = FindField(node.opcode, "vcotrFP").has_value() &&
                         !Has(node.opcode, trait::kGivesWhole) && !node.Is(kNewCell) &&
                         FactsOf(node.opcode).reads != Reads::kObject;
  return may_fetch ? kMayBeNone : 0;
}

}  // namespace

Nullness::Nullness(const Module& module, const Graph& graph)
    : module_(module), of_node_(graph.nodes.size()) {
  using Flow = std::pair<ValueId, ValueId>;  // From an argument to a parameter.
  std::vector<Flow> flows;
  for (const ValueId id : graph.blocks[0].parameters) of_node_[id] = kMayBeNone | kMayBeUnassigned;
  for (const BasicBlock& block : graph.blocks) {
    for (const ValueId id : block.nodes) of_node_[id] = AbsencesOfResult(graph.nodes[id]);
    for (const Edge& edge : block.edges) {
      for (size_t i = 0; i < edge.arguments.size(); ++i) {
        const ValueId parameter = graph.blocks[edge.target].parameters[i];
        if (IsNode(edge.arguments[i])) flows.emplace_back(edge.arguments[i], parameter);
        of_node_[parameter] |= OfConstant(edge.arguments[i]);
      }
    }
  }

  std::ranges::sort(flows);
  for (std::vector<Flow> pending = flows; !pending.empty();) {
    const auto [argument, parameter] = pending.back();
    pending.pop_back();
    if ((of_node_[argument] & ~of_node_[parameter]) == 0) continue;
    of_node_[parameter] |= of_node_[argument];
    const auto onward = std::ranges::equal_range(flows, parameter, {}, &Flow::first);
    pending.insert(pending.end(), onward.begin(), onward.end());
  }
}

bool Nullness::IsNever(ValueId value, ValueId absent) const {
  const Absences possible = IsNode(value) ? of_node_[value] : OfConstant(value);
  return OfConstant(absent) != 0 && (possible & OfConstant(absent)) == 0;
}

Nullness::Absences Nullness::OfConstant(ValueId value) const {
  if (value == module_.none()) return kMayBeNone;
  return value == module_.unassigned() ? kMayBeUnassigned : 0;
}

}  // namespace manyrun::ir
