#include "engine/language/ir/graph.h"

#include <algorithm>
#include <iterator>
#include <string_view>
#include <utility>

namespace manyrun::ir {

std::span<const ValueId> Node::run() const {
  if (!has_opcode()) return {};
  return std::span(operands).subspan(std::ranges::count_if(SignatureOf(opcode), IsValueField));
}

absl::InlinedVector<int32_t, 2> Node::callees() const {
  absl::InlinedVector<int32_t, 2> functions;
  if (op != Op::kInstruction) return functions;
  const int32_t* immediate = immediates.data();
  for (const char letter : SignatureOf(opcode)) {
    if (letter == 'F' && *immediate != kNoFunction) functions.push_back(*immediate);
    if (IsIntegerField(letter)) ++immediate;
  }
  return functions;
}

ValueId Graph::Add(Node node) {
  nodes.push_back(std::move(node));
  return static_cast<ValueId>(nodes.size() - 1);
}

ValueId Graph::Append(BlockId block, Node node) {
  return blocks[block].nodes.emplace_back(Add(std::move(node)));
}

ValueId Graph::AddParameter(BlockId block, Type type) {
  return blocks[block].parameters.emplace_back(Add({.op = Op::kParameter, .type = type}));
}

BlockId Graph::AddBlock() {
  blocks.emplace_back();
  return block_count() - 1;
}

VariableId Graph::AddVariable(Type type) {
  variables.push_back(type);
  return static_cast<VariableId>(variables.size() - 1);
}

void Graph::KeepOnlyEdge(BlockId block, int edge) {
  blocks[block].edges.erase(blocks[block].edges.begin() + (1 - edge));
  Node& branch = TerminatorOf(block);
  branch = {.op = Op::kJump, .span = branch.span, .inlined_call = branch.inlined_call};
}

void Graph::Reorder(std::span<const BlockId> order) {
  std::vector<BlockId> new_ids(blocks.size(), -1);
  std::vector<BasicBlock> reordered;
  reordered.reserve(order.size());
  for (const BlockId block : order) {
    new_ids[block] = static_cast<BlockId>(reordered.size());
    reordered.push_back(std::move(blocks[block]));
  }
  blocks = std::move(reordered);
  for (BasicBlock& block : blocks) {
    for (Edge& edge : block.edges) edge.target = new_ids[edge.target];
  }
}

void Graph::RemoveUnreachableBlocks() {
  std::vector<bool> is_reached(blocks.size());
  std::vector<BlockId> order;
  for (BlockId block = 0; block < block_count(); ++block) {
    if (block != 0 && !is_reached[block]) continue;
    order.push_back(block);
    for (const Edge& edge : blocks[block].edges) is_reached[edge.target] = true;
  }
  if (order.size() < blocks.size()) Reorder(order);
}

}  // namespace manyrun::ir
