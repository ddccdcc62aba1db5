// Lowering compares sequences with `Order a b`, and a branch on the sign of that. For short tuples,
// this pass puts a chain of branches on their items in place of the two.

#include <bit>
#include <cstddef>
#include <utility>
#include <vector>

#include "engine/language/ir/liveness.h"
#include "engine/language/passes/passes.h"

namespace manyrun::ir {
namespace {

// Whether the block ends by branching on the order of two short tuples, and on nothing else.
bool EndsByComparingTuples(const Module& module, const Graph& graph, BlockId block) {
  const std::vector<ValueId>& nodes = graph.blocks[block].nodes;
  const Node& branch = graph.TerminatorOf(block);
  if (!branch.Is(Opcode::kJumpIfLess) && !branch.Is(Opcode::kJumpIfAtMost)) return false;
  if (nodes.size() < 2 || branch.operands[0] != nodes[nodes.size() - 2]) return false;
  const Node& order = graph.nodes[branch.operands[0]];
  if (!order.Is(Opcode::kOrder) || module.NumberOf(branch.operands[1]) != 0) return false;
  // Objects that tie by their `__lt__` are not equal, so only the last items may be other than
  // numbers.
  const Type left = module.TypeOf(graph, order.operands[0]);
  const Type right = module.TypeOf(graph, order.operands[1]);
  return left.tuple_size > 0 && left.tuple_size == right.tuple_size &&
         left.number_items == right.number_items &&
         std::countr_one(left.number_items) >= left.tuple_size - 1;
}

// Each block that this adds goes into `order`, whose last block is the one to expand.
void ExpandComparison(Module& module, Graph& graph, std::vector<BlockId>& order) {
  BasicBlock& first_block = graph.blocks[order.back()];
  const Node branch = graph.TerminatorOf(order.back());
  const Node comparison = graph.nodes[branch.operands[0]];
  const auto outcomes = std::exchange(first_block.edges, {});
  first_block.nodes.resize(first_block.nodes.size() - 2);

  const auto add = [&](Op op, Opcode opcode, Type type, Values operands, int32_t immediate = 0) {
    return graph.Append(order.back(), {.op = op,
                                       .opcode = opcode,
                                       .type = type,
                                       .operands = std::move(operands),
                                       .immediates = {immediate},
                                       .span = comparison.span,
                                       .inlined_call = comparison.inlined_call});
  };
  // All the ways to one outcome share a block, so that its arguments are not repeated.
  const Edge holds = {graph.AddBlock()};
  const Edge fails = {graph.AddBlock()};
  const auto branch_or_go_on = [&](Opcode opcode, const Values& operands, bool leaves_if_true) {
    const Edge next = {graph.AddBlock()};
    add(Op::kBranch, opcode, kVoid, operands);
    graph.blocks[order.back()].edges = {leaves_if_true ? holds : next,
                                        leaves_if_true ? next : fails};
    order.push_back(next.target);
  };

  const Type tuple = module.TypeOf(graph, comparison.operands[0]);
  for (int i = 0; i < tuple.tuple_size; ++i) {
    Values items;
    for (const ValueId side : comparison.operands) {
      items.push_back(add(Op::kInstruction, Opcode::kGetField, tuple.item(i), {side}, i));
    }
    if (tuple.item(i).kind != Type::kNumber) {
      items = {add(Op::kInstruction, Opcode::kOrder, kNumber, items), module.Number(0)};
    }
    // A NaN decides the order, and makes every comparison false.
    if (i + 1 == tuple.tuple_size) {
      add(Op::kBranch, branch.opcode, kVoid, items);
      graph.blocks[order.back()].edges = {holds, fails};
    } else {
      branch_or_go_on(Opcode::kJumpIfAtMost, items, /*leaves_if_true=*/false);
      branch_or_go_on(Opcode::kJumpIfLess, items, /*leaves_if_true=*/true);
    }
  }
  for (size_t outcome = 0; outcome < outcomes.size(); ++outcome) {
    order.push_back(outcome == 0 ? holds.target : fails.target);
    add(Op::kJump, Opcode::kMove, kVoid, {});
    graph.blocks[order.back()].edges = {outcomes[outcome]};
  }
}

}  // namespace

void ExpandTupleComparisons(Module& module, Graph& graph) {
  std::vector<bool> is_expanded(graph.blocks.size());
  bool has_any = false;
  for (BlockId block = 0; block < graph.block_count(); ++block) {
    has_any |= is_expanded[block] = EndsByComparingTuples(module, graph, block);
  }
  if (!has_any) return;

  const UseLists uses(graph);
  std::vector<BlockId> order;
  for (BlockId block = 0; block < std::ssize(is_expanded); ++block) {
    order.push_back(block);
    if (is_expanded[block] && uses[graph.TerminatorOf(block).operands[0]].size() == 1) {
      ExpandComparison(module, graph, order);
    }
  }
  graph.Reorder(order);
}

}  // namespace manyrun::ir
