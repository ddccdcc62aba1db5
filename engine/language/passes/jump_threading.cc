// An inlined `def is_late(t): return t > due` joins its two outcomes as a 1 and a 0, and its caller
// then branches on that number. Threading sends each outcome straight to where it would end up.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "engine/language/ir/control_flow.h"
#include "engine/language/ir/liveness.h"
#include "engine/language/ir/substitution.h"
#include "engine/language/passes/constant_folding.h"
#include "engine/language/passes/passes.h"

namespace manyrun::ir {
namespace {

// These keep the time and the size of the code linear.
constexpr int kMostRounds = 4;
constexpr int kMostHops = 8;
constexpr size_t kMostThreadedArguments = 16;

// Whether an edge may bypass the block: it only branches, or only passes its parameters on, and no
// other block uses those. A loop's header stays, as it must be the only way in.
std::vector<bool> FindBypassableBlocks(const Graph& graph) {
  const UseLists uses(graph);
  const Predecessors predecessors(graph);
  std::vector<bool> is_bypassable(graph.blocks.size());
  for (BlockId id = 0; id < graph.block_count(); ++id) {
    const BasicBlock& block = graph.blocks[id];
    const Op end = graph.TerminatorOf(id).op;
    const auto is_local = [&](ValueId parameter) {
      return uses[parameter].empty() || uses[parameter].back().block == id;
    };
    is_bypassable[id] = block.nodes.size() == 1 && (end == Op::kJump || end == Op::kBranch) &&
                        block.parameters.size() <= kMostThreadedArguments &&
                        !predecessors.IsLoopHeader(id) &&
                        std::ranges::all_of(block.parameters, is_local);
  }
  return is_bypassable;
}

// The edge that control takes next after `edge`, if that is known.
std::optional<Edge> NextEdge(const Module& module, const Graph& graph, const Edge& edge) {
  const BasicBlock& block = graph.blocks[edge.target];
  const auto as_passed = [&](Values values) {
    for (ValueId& value : values) {
      const auto parameter = std::ranges::find(block.parameters, value);
      if (parameter == block.parameters.end()) continue;
      value = edge.arguments[parameter - block.parameters.begin()];
    }
    return values;
  };
  const Node& end = graph.TerminatorOf(edge.target);
  const std::optional<int> taken =
      end.op == Op::kJump ? 0 : FoldBranch(module, end.opcode, as_passed(end.operands));
  if (!taken || block.edges[*taken].arguments.size() > kMostThreadedArguments) return std::nullopt;
  return Edge{block.edges[*taken].target, as_passed(block.edges[*taken].arguments)};
}

// Joins each block to the one before it, where a jump from that is the only way in.
void JoinBlocks(Graph& graph) {
  const Predecessors predecessors(graph);
  Substitution substitution(graph);
  std::vector<BlockId> order = {0};
  for (BlockId id = 1; id < graph.block_count(); ++id) {
    BasicBlock& before = graph.blocks[order.back()];
    const BasicBlock& block = graph.blocks[id];
    if (predecessors[id].size() != 1 || graph.TerminatorOf(order.back()).op != Op::kJump ||
        before.edges[0].target != id) {
      order.push_back(id);
      continue;
    }
    for (size_t i = 0; i < block.parameters.size(); ++i) {
      substitution.Replace(block.parameters[i], before.edges[0].arguments[i]);
    }
    before.nodes.pop_back();
    before.nodes.insert(before.nodes.end(), block.nodes.begin(), block.nodes.end());
    before.edges = block.edges;
  }
  graph.Reorder(order);
  substitution.Apply();
}

// Returns whether it moved any edge.
bool ThreadEdges(const Module& module, Graph& graph) {
  const std::vector<bool> is_bypassable = FindBypassableBlocks(graph);
  bool has_moved = false;
  // Backwards, so that the edges which are copied have been threaded already.
  for (BlockId block = graph.block_count() - 1; block >= 0; --block) {
    for (Edge& edge : graph.blocks[block].edges) {
      for (int hops = 0; hops < kMostHops && is_bypassable[edge.target]; ++hops) {
        std::optional<Edge> next = NextEdge(module, graph, edge);
        if (!next) break;
        edge = *std::move(next);
        has_moved = true;
      }
    }
  }
  graph.RemoveUnreachableBlocks();
  return has_moved;
}

}  // namespace

void ThreadJumps(Module& module, Graph& graph) {
  // Once an edge passes a parameter on itself, its block can be bypassed in turn.
  for (int round = 0; round < kMostRounds && graph.block_count() > 1; ++round) {
    JoinBlocks(graph);
    if (!ThreadEdges(module, graph)) break;
  }
}

}  // namespace manyrun::ir
