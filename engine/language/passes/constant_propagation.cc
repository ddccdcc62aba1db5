// One sweep in the order of the blocks, which skips those that no remaining edge reaches.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "engine/language/ir/control_flow.h"
#include "engine/language/ir/nullness.h"
#include "engine/language/ir/substitution.h"
#include "engine/language/passes/constant_folding.h"
#include "engine/language/passes/passes.h"

namespace manyrun::ir {
namespace {

class ConstantPropagator {
 public:
  ConstantPropagator(Module& module, Graph& graph)
      : module_(module),
        graph_(graph),
        substitution_(graph),
        nullness_(module, graph),
        incoming_(graph.blocks.size()) {}

  void Run() {
    for (const BasicBlock& block : graph_.blocks) {
      if (graph_.nodes[block.nodes.back()].op != Op::kLoop) continue;
      incoming_[block.edges[0].target].back_edge = block.edges.data();
    }
    for (BlockId id = 0; id < graph_.block_count(); ++id) {
      if (id != 0 && incoming_[id].edges.empty()) continue;
      const BasicBlock& block = graph_.blocks[id];
      for (size_t i = 0; id != 0 && i < block.parameters.size(); ++i) SimplifyParameter(id, i);
      for (const ValueId node : block.nodes) SimplifyNode(id, node);
      for (const Edge& edge : block.edges) {
        if (edge.target > id) incoming_[edge.target].edges.push_back(&edge);
      }
    }
    graph_.RemoveUnreachableBlocks();
    substitution_.Apply();
  }

 private:
  struct Incoming {
    absl::InlinedVector<const Edge*, 2> edges;  // The forward edges that can be taken.
    const Edge* back_edge = nullptr;
  };

  void SimplifyParameter(BlockId block, size_t index) {
    const ValueId parameter = graph_.blocks[block].parameters[index];
    const auto& [edges, back_edge] = incoming_[block];
    const ValueId first = substitution_.Resolve(edges.front()->arguments[index]);
    if (IsRaised(first)) return;
    for (const Edge* edge : edges) {
      if (substitution_.Resolve(edge->arguments[index]) != first) return;
    }
    if (back_edge != nullptr) {
      const ValueId again = substitution_.Resolve(back_edge->arguments[index]);
      if (again != first && again != parameter) return;
    }
    substitution_.Replace(parameter, first);
  }

  void SimplifyNode(BlockId block, ValueId id) {
    Node& node = graph_.nodes[id];
    for (ValueId& operand : node.operands) operand = substitution_.Resolve(operand);
    if (node.Is(Opcode::kForRange)) return NoteConstantStep(node);
    if (IsSureToPass(node)) return substitution_.Delete(id);
    if (node.op == Op::kInstruction) {
      if (const auto result = ResultOf(node)) substitution_.Replace(id, *result);
    } else if (node.op == Op::kBranch) {
      if (const auto taken = EdgeTakenBy(node)) graph_.KeepOnlyEdge(block, *taken);
    }
  }

  bool IsSureToPass(const Node& node) const {
    if (node.Is(Opcode::kCheckNotNone)) return nullness_.IsNever(node.operands[0], module_.none());
    return (node.Is(Opcode::kCheckAssigned) || node.Is(Opcode::kCheckAttribute)) &&
           nullness_.IsNever(node.operands[0], module_.unassigned());
  }

  std::optional<ValueId> ResultOf(const Node& node) {
    if (node.Is(Opcode::kShapeOf) && IsNode(node.operands[0])) {
      const Node& maker = graph_.nodes[node.operands[0]];
      if (maker.Is(Opcode::kNewCell)) return module_.Number(maker.immediates[1]);
    }
    return FoldInstruction(module_, node.opcode, node.operands);
  }

  std::optional<int> EdgeTakenBy(const Node& branch) const {
    const Values& operands = branch.operands;
    if (branch.Is(Opcode::kJumpIfSame) && (nullness_.IsNever(operands[0], operands[1]) ||
                                           nullness_.IsNever(operands[1], operands[0]))) {
      return 1;
    }
    return FoldBranch(module_, branch.opcode, operands);
  }

  // Machine code is quicker if it knows which way a range counts.
  void NoteConstantStep(Node& next) const {
    constexpr double kLargestStep = 1 << 20;
    const Node& start = graph_.nodes[next.operands[0]];
    const double step = module_.NumberOf(start.operands[2]).value_or(0);
    // StartRange has failed unless the step is whole.
    if (std::abs(step) <= kLargestStep) next.immediates[0] = static_cast<int32_t>(step);
  }

  Module& module_;
  Graph& graph_;
  Substitution substitution_;
  const Nullness nullness_;
  std::vector<Incoming> incoming_;  // By block.
};

}  // namespace

void PropagateConstants(Module& module, Graph& graph) { ConstantPropagator(module, graph).Run(); }

}  // namespace manyrun::ir
