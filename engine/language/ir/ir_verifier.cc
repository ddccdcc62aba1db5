#include "engine/language/ir/ir_verifier.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <ranges>
#include <span>
#include <string_view>
#include <vector>

#include "engine/diagnostics/internal_error.h"
#include "engine/language/ir/control_flow.h"

namespace manyrun::ir {
namespace {

Type::Kind KindOfField(char letter) {
  switch (letter) {
    case 'n':
    case 'x':
      return Type::kNumber;
    case 'c':
      return Type::kCell;
    case 'o':
      return Type::kObject;
    case 't':
      return Type::kIterator;
    default:
      return Type::kAny;
  }
}

class GraphVerifier {
 public:
  GraphVerifier(const Module& module, int32_t function)
      : module_(module),
        graph_(module.graph(function)),
        span_(module.program().functions[function].span),
        defining_blocks_(graph_.nodes.size(), -1) {}

  void Run() {
    for (BlockId block = 0; block < graph_.block_count(); ++block) CheckEnd(block);
    const Predecessors predecessors(graph_);
    CheckLoops(predecessors);
    const Dominators dominators(graph_, predecessors);
    for (BlockId block = 0; block < graph_.block_count(); ++block) CheckValues(block, dominators);
  }

 private:
  void Require(bool holds, const char* fault) const {
    if (!holds) throw InternalError(fault, span_);
  }

  void CheckEnd(BlockId id) {
    const BasicBlock& block = graph_.blocks[id];
    Require(!block.nodes.empty(), "a block is empty");
    const Node* previous = nullptr;
    for (const ValueId node_id : block.nodes) {
      const Node& node = graph_.nodes.at(node_id);
      span_ = node.span;
      Require(node.is_terminator() == (&node == &graph_.TerminatorOf(id)),
              "a block must have one terminator, at its end");
      const bool continues = previous == nullptr || FallsThrough(previous->opcode);
      if (node.op == Op::kOnRaise) {
        Require(previous != nullptr && previous->may_raise, "a handler covers nothing that raises");
      } else {
        Require(continues == (node.op != Op::kUnreachable), "control runs on into nothing");
      }
      if (node.is_terminator()) {
        Require(block.edges.size() == EdgeCount(node.op, continues), "a block has the wrong edges");
      }
      previous = &node;
    }
    for (const Edge& edge : block.edges) {
      Require(edge.target > 0 && edge.target < graph_.block_count(), "an edge leads nowhere");
      Require((edge.target <= id) == (previous->op == Op::kLoop), "only a loop may go back");
    }
  }

  static size_t EdgeCount(Op terminator, bool continues) {
    if (terminator == Op::kReturn || terminator == Op::kUnreachable) return 0;
    return terminator == Op::kBranch || (terminator == Op::kOnRaise && continues) ? 2 : 1;
  }

  void CheckLoops(const Predecessors& predecessors) const {
    const LoopForest forest(graph_);
    for (const auto& [header, latch, outer] : forest.loops) {
      Require(outer == LoopForest::kNoLoop || forest.loops[outer].header < header,
              "two loops overlap");
    }
    for (BlockId block = 1; block < graph_.block_count(); ++block) {
      Require(!predecessors[block].empty() && predecessors[block].front().source < block,
              "a block cannot be reached");
      int32_t loop = forest.innermost[block];
      if (predecessors.IsLoopHeader(block)) loop = forest.loops[loop].outer;
      Require(loop == LoopForest::kNoLoop ||
                  predecessors[block].front().source >= forest.loops[loop].header,
              "a loop is entered in the middle");
    }
  }

  void CheckValues(BlockId id, const Dominators& dominators) {
    const BasicBlock& block = graph_.blocks[id];
    const auto check_use = [&](ValueId value) {
      if (!IsNode(value)) return;
      const BlockId definer = defining_blocks_.at(value);
      Require(definer >= 0 && dominators.Dominates(definer, id), "a value is used unassigned");
      Require(graph_.nodes[value].type.kind != Type::kVoid, "a node without a result is used");
    };
    const auto define = [&](ValueId value, bool is_parameter) {
      Require(defining_blocks_.at(value) < 0, "a value is defined twice");
      Require((graph_.nodes[value].op == Op::kParameter) == is_parameter, "a node is out of place");
      defining_blocks_[value] = id;
    };
    for (const ValueId parameter : block.parameters) define(parameter, /*is_parameter=*/true);
    for (const ValueId node_id : block.nodes) {
      const Node& node = graph_.nodes[node_id];
      span_ = node.span;
      std::ranges::for_each(node.operands, check_use);
      Require(std::ranges::none_of(node.operands, IsRaised), "an exception is used too soon");
      CheckOperands(node);
      define(node_id, /*is_parameter=*/false);
    }
    for (const Edge& edge : block.edges) {
      std::ranges::for_each(edge.arguments, check_use);
      const bool is_to_handler =
          graph_.TerminatorOf(id).op == Op::kOnRaise && &edge == block.edges.data();
      Require(is_to_handler || std::ranges::none_of(edge.arguments, IsRaised),
              "an exception is passed where none was raised");
      CheckArguments(edge.arguments, graph_, edge.target);
    }
  }

  void CheckOperands(const Node& node) const {
    if (!node.has_opcode()) {
      const bool has_operand = node.op == Op::kStore || node.op == Op::kReturn;
      Require(node.operands.size() == (has_operand ? 1 : 0), "a node has the wrong operands");
      if (node.op != Op::kLoad && node.op != Op::kStore) return;
      const Type::Kind kind = graph_.variables.at(node.immediates[0]).kind;
      if (has_operand) CheckType(node.operands[0], kind);
      return;
    }
    const std::string_view signature = SignatureOf(node.opcode);
    Require(signature.starts_with('j') == (node.op == Op::kBranch), "a jump must end its block");
    Require(ResultFieldOf(node.opcode).has_value() == (node.type.kind != Type::kVoid),
            "a result has no type");
    size_t count = 0;
    for (const char letter : signature) {
      if (!IsValueField(letter)) continue;
      Require(count < node.operands.size(), "a node lacks an operand");
      CheckType(node.operands[count++], KindOfField(letter));
    }
    Require(node.run().empty() || RunFieldOf(node.opcode), "a node has too many operands");
    for (const int32_t callee : node.callees()) {
      Require(!module_.graph(callee).blocks.empty(), "a function that is called has no graph");
      CheckArguments(node.run(), module_.graph(callee), 0);
    }
  }

  void CheckArguments(std::span<const ValueId> arguments, const Graph& graph, BlockId block) const {
    const std::vector<ValueId>& parameters = graph.blocks[block].parameters;
    Require(arguments.size() == parameters.size(), "arguments do not match parameters");
    for (size_t i = 0; i < arguments.size(); ++i) {
      CheckType(arguments[i], graph.nodes.at(parameters[i]).type.kind);
    }
  }

  void CheckType(ValueId value, Type::Kind wanted) const {
    const Type::Kind kind = module_.TypeOf(graph_, value).kind;
    const bool involves_iterator = kind == Type::kIterator || wanted == Type::kIterator;
    Require(kind == wanted || (!involves_iterator && (kind == Type::kAny || wanted == Type::kAny)),
            "an operand has the wrong type");
  }

  const Module& module_;
  const Graph& graph_;
  SourceSpan span_;
  std::vector<BlockId> defining_blocks_;  // By node, for those that have been passed so far.
};

}  // namespace

void Verify(const Module& module) {
  for (const int32_t function : module.functions()) GraphVerifier(module, function).Run();
}

}  // namespace manyrun::ir
