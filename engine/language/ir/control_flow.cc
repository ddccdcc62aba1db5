#include "engine/language/ir/control_flow.h"

#include <iterator>
#include <numeric>
#include <ranges>

namespace manyrun::ir {

// A counting sort of the edges by their target.
Predecessors::Predecessors(const Graph& graph) : starts_(graph.blocks.size() + 2) {
  for (const BasicBlock& block : graph.blocks) {
    for (const Edge& edge : block.edges) ++starts_[edge.target + 2];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  edges_.resize(starts_.back());
  for (BlockId source = 0; source < graph.block_count(); ++source) {
    int32_t index = 0;
    for (const Edge& edge : graph.blocks[source].edges) {
      edges_[starts_[edge.target + 1]++] = {source, index++};
    }
  }
}

Dominators::Dominators(const Graph& graph, const Predecessors& predecessors)
    : first_(graph.blocks.size()), size_(graph.blocks.size(), 1) {
  // Back edges cannot change the tree, since a loop is entered only at its header.
  std::vector<BlockId> parents(graph.blocks.size());
  for (BlockId block = 1; block < graph.block_count(); ++block) {
    BlockId parent = -1;
    for (const EdgeId edge : std::views::reverse(predecessors[block])) {
      BlockId other = edge.source;
      if (other >= block) continue;
      if (parent < 0) parent = other;
      while (parent != other) parent > other ? parent = parents[parent] : other = parents[other];
    }
    parents[block] = parent;
  }
  // Numbers the tree in preorder, so that each subtree is a range.
  for (BlockId block = graph.block_count() - 1; block > 0; --block) {
    first_[block] = size_[parents[block]];
    size_[parents[block]] += size_[block];
  }
  for (BlockId block = 1; block < graph.block_count(); ++block) {
    first_[block] += first_[parents[block]];
  }
}

std::vector<ParameterPlace> FindParameterPlaces(const Graph& graph) {
  std::vector<ParameterPlace> places(graph.nodes.size());
  for (BlockId block = 0; block < graph.block_count(); ++block) {
    int32_t index = 0;
    for (const ValueId parameter : graph.blocks[block].parameters) {
      places[parameter] = {block, index++};
    }
  }
  return places;
}

LoopForest::LoopForest(const Graph& graph) : innermost(graph.blocks.size()) {
  int32_t current = kNoLoop;
  for (BlockId block = graph.block_count() - 1; block >= 0; --block) {
    if (graph.TerminatorOf(block).op == Op::kLoop) {
      loops.push_back({graph.blocks[block].edges[0].target, block, current});
      current = static_cast<int32_t>(loops.size() - 1);
    }
    innermost[block] = current;
    if (current != kNoLoop && loops[current].header == block) current = loops[current].outer;
  }
}

}  // namespace manyrun::ir
