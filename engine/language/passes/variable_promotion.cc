// SSA construction, which LLVM calls mem2reg.
//
// Each variable is handled alone. A search finds the blocks where it is live, and one sweep over
// those finds its value at the start of each. A block gets a parameter only where different values
// meet. A variable that the search cannot afford is left as it is, and is given a register.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/language/ir/liveness.h"
#include "engine/language/ir/substitution.h"
#include "engine/language/passes/passes.h"

namespace manyrun::ir {
namespace {

// An argument may become an instruction, so it costs more of the budget than a step of a search.
constexpr int64_t kStepsPerArgument = 16;

class VariablePromoter {
 public:
  explicit VariablePromoter(Graph& graph)
      : graph_(graph),
        liveness_(graph),
        substitution_(graph),
        at_start_(graph.blocks.size()),
        at_end_(graph.blocks.size()) {}

  void Run() {
    std::vector<std::vector<Access>> accesses(graph_.variables.size());
    for (BlockId block = 0; block < graph_.block_count(); ++block) {
      for (const ValueId id : graph_.blocks[block].nodes) {
        const Node& node = graph_.nodes[id];
        if (node.op != Op::kLoad && node.op != Op::kStore) continue;
        accesses[node.immediates[0]].push_back({block, id});
      }
    }
    bool are_all_promoted = true;
    for (VariableId variable = 0; variable < std::ssize(accesses); ++variable) {
      are_all_promoted &= Promote(graph_.variables[variable], accesses[variable]);
    }
    substitution_.Apply();
    if (are_all_promoted) graph_.variables.clear();
  }

 private:
  struct Access {
    BlockId block;
    ValueId node;
  };

  // `accesses` are in the order of the code.
  bool Promote(Type type, std::span<const Access> accesses) {
    writers_.clear();
    readers_.clear();
    for (const auto [block, id] : accesses) {
      const bool has_written = !writers_.empty() && writers_.back() == block;
      if (graph_.nodes[id].op == Op::kStore) {
        if (!has_written) writers_.push_back(block);
        at_end_[block] = graph_.nodes[id].operands[0];
      } else if (!has_written) {
        readers_.push_back(block);
      }
    }
    if (!liveness_.Run(writers_, readers_)) return false;
    FindValuesAtStarts(type);
    ReplaceAccesses(accesses);
    return true;
  }

  void FindValuesAtStarts(Type type) {
    std::vector<BlockId> joins;
    for (const BlockId block : liveness_.live_in()) {
      const std::optional<ValueId> value = SoleIncomingValue(block);
      at_start_[block] = value ? *value : graph_.AddParameter(block, type);
      if (!value) joins.push_back(block);
      if (!IsWrittenIn(block, block)) at_end_[block] = at_start_[block];
    }
    // Only now is the value on each back edge known.
    for (const BlockId block : joins) {
      for (const auto [source, index] : liveness_.predecessors()[block]) {
        graph_.blocks[source].edges[index].arguments.push_back(at_end_[source]);
        liveness_.Charge(kStepsPerArgument);
      }
    }
  }

  std::optional<ValueId> SoleIncomingValue(BlockId block) const {
    const std::span<const EdgeId> edges = liveness_.predecessors()[block];
    if (edges.empty()) return kUndefinedValue;
    const ValueId first = at_end_[edges.front().source];
    for (const EdgeId edge : edges) {
      const bool is_back_edge = edge.source >= block;
      if (is_back_edge ? IsWrittenIn(block, edge.source) : at_end_[edge.source] != first) {
        return std::nullopt;
      }
    }
    return first;
  }

  bool IsWrittenIn(BlockId first, BlockId last) const {
    const auto writer = std::ranges::lower_bound(writers_, first);
    return writer != writers_.end() && *writer <= last;
  }

  void ReplaceAccesses(std::span<const Access> accesses) {
    BlockId current_block = -1;
    ValueId value = kUndefinedValue;
    for (const auto [block, id] : accesses) {
      if (block != current_block) value = at_start_[block];
      current_block = block;
      if (graph_.nodes[id].op == Op::kStore) {
        value = graph_.nodes[id].operands[0];
        substitution_.Delete(id);
      } else {
        substitution_.Replace(id, value);
      }
    }
  }

  Graph& graph_;
  LivenessSearch liveness_;
  Substitution substitution_;

  // These are about the variable in hand.
  std::vector<BlockId> writers_;
  std::vector<BlockId> readers_;
  std::vector<ValueId> at_start_;  // By block, where it is live there.
  std::vector<ValueId> at_end_;
};

}  // namespace

void PromoteVariables(Module& /*module*/, Graph& graph) {
  if (!graph.variables.empty()) VariablePromoter(graph).Run();
}

}  // namespace manyrun::ir
