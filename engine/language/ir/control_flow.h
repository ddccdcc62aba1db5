// Facts about a graph's edges. Each is a snapshot, which a change to the blocks or edges outdates.

#ifndef MANYRUN_ENGINE_LANGUAGE_IR_CONTROL_FLOW_H_
#define MANYRUN_ENGINE_LANGUAGE_IR_CONTROL_FLOW_H_

#include <cstdint>
#include <span>
#include <vector>

#include "engine/language/ir/graph.h"

namespace manyrun::ir {

// The edge blocks[source].edges[index].
struct EdgeId {
  BlockId source = 0;
  int32_t index = 0;
};

class Predecessors {
 public:
  explicit Predecessors(const Graph& graph);

  // The edges into a block, in the order of their sources. So a loop's back edge is the last.
  std::span<const EdgeId> operator[](BlockId block) const {
    return std::span(edges_).subspan(starts_[block], starts_[block + 1] - starts_[block]);
  }

  bool IsLoopHeader(BlockId block) const {
    return !(*this)[block].empty() && (*this)[block].back().source >= block;
  }

 private:
  std::vector<int32_t> starts_;
  std::vector<EdgeId> edges_;
};

// Says whether every path from the entry to one block passes through another.
class Dominators {
 public:
  Dominators(const Graph& graph, const Predecessors& predecessors);

  bool Dominates(BlockId a, BlockId b) const {
    return first_[b] >= first_[a] && first_[b] < first_[a] + size_[a];
  }

 private:
  std::vector<int32_t> first_;
  std::vector<int32_t> size_;
};

// The parameter blocks[block].parameters[index].
struct ParameterPlace {
  BlockId block = 0;
  int32_t index = 0;
};

// By node. It means nothing for a node that is not a parameter.
std::vector<ParameterPlace> FindParameterPlaces(const Graph& graph);

// The loops of a graph, and how they nest.
struct LoopForest {
  static constexpr int32_t kNoLoop = -1;

  struct Span {
    BlockId header;  // Its first block.
    BlockId latch;   // Its last block, which goes back to the header.
    int32_t outer;
  };

  explicit LoopForest(const Graph& graph);

  std::vector<Span> loops;         // Each comes after the one around it.
  std::vector<int32_t> innermost;  // By block.
};

}  // namespace manyrun::ir

#endif  // MANYRUN_ENGINE_LANGUAGE_IR_CONTROL_FLOW_H_
