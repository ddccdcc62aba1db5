#include "engine/language/ir/control_flow.h"

#include <iterator>
#include <numeric>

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
