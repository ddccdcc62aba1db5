// Lowering has chosen the small functions, so that the code stays within a bound. A function's own
// calls are inlined before it is inlined elsewhere.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/language/ir/substitution.h"
#include "engine/language/passes/passes.h"

namespace manyrun::ir {
namespace {

// The edge that an exception from an inlined call takes.
struct CallHandler {
  Edge edge;
  int32_t catches;
};

// Copies one function into another, in place of one call.
class CallInliner {
 public:
  // The copy starts at the end of order.back(), and each block that it adds goes into `order`.
  CallInliner(Module& module, Graph& graph, std::vector<BlockId>& order, const Node& call,
              std::optional<CallHandler> handler)
      : program_(module.program()),
        graph_(graph),
        order_(order),
        call_(call),
        callee_(module.graph(call.immediates[0])),
        handler_(std::move(handler)),
        first_variable_(static_cast<VariableId>(graph.variables.size())),
        values_(callee_.nodes.size()) {}

  // Returns the call's result. The code after the call carries on at the end of order.back().
  ValueId Run() {
    graph_.variables.insert(graph_.variables.end(), callee_.variables.begin(),
                            callee_.variables.end());
    MapBlocks();
    const BlockId last = callee_.block_count() - 1;
    const auto returns = std::ranges::count_if(callee_.blocks, [&](const BasicBlock& block) {
      return callee_.nodes[block.nodes.back()].op == Op::kReturn;
    });
    if (returns != 1 || callee_.TerminatorOf(last).op != Op::kReturn) {
      continuation_ = graph_.AddBlock();
      result_ = graph_.AddParameter(*continuation_, call_.type);
    }
    for (BlockId block = 0; block <= last; ++block) CopyBlock(block);
    if (continuation_) order_.push_back(*continuation_);
    return result_;
  }

 private:
  void MapBlocks() {
    blocks_ = {order_.back()};
    for (size_t i = 0; i < call_.operands.size(); ++i) {
      values_[callee_.blocks[0].parameters[i]] = call_.operands[i];
    }
    for (BlockId block = 1; block < callee_.block_count(); ++block) {
      blocks_.push_back(graph_.AddBlock());
      for (const ValueId parameter : callee_.blocks[block].parameters) {
        values_[parameter] = graph_.AddParameter(blocks_.back(), callee_.nodes[parameter].type);
      }
    }
  }

  void CopyBlock(BlockId id) {
    const BasicBlock& block = callee_.blocks[id];
    if (id != 0) order_.push_back(blocks_[id]);
    for (size_t i = 0; i < block.nodes.size(); ++i) {
      Node node = Copy(callee_.nodes[block.nodes[i]]);
      if (node.op == Op::kReturn) return CopyReturn(std::move(node));
      const Node on_raise = {.op = Op::kOnRaise, .span = node.span};
      const bool needs_handler =
          handler_ && node.may_raise && callee_.nodes[block.nodes[i + 1]].op != Op::kOnRaise;
      const bool continues = FallsThrough(node.opcode);
      values_[block.nodes[i]] = graph_.Append(order_.back(), std::move(node));
      if (!needs_handler) continue;
      EndWithHandler(on_raise, continues);
      if (!continues) return;
    }
    for (Edge edge : block.edges) {
      edge.target = blocks_[edge.target];
      MapValues(edge.arguments);
      graph_.blocks[order_.back()].edges.push_back(std::move(edge));
    }
  }

  Node Copy(Node node) {
    MapValues(node.operands);
    if (node.op == Op::kLoad || node.op == Op::kStore) node.immediates[0] += first_variable_;
    if (node.op == Op::kOnRaise && handler_) node.immediates[0] |= handler_->catches;
    node.inlined_call = MapInlinedCall(node.inlined_call);
    return node;
  }

  void CopyReturn(Node node) {
    if (!continuation_) {
      result_ = node.operands[0];
      return;
    }
    graph_.blocks[order_.back()].edges = {{*continuation_, std::exchange(node.operands, {})}};
    node.op = Op::kJump;
    graph_.Append(order_.back(), std::move(node));
  }

  void EndWithHandler(Node on_raise, bool continues) {
    const BlockId block = order_.back();
    on_raise.immediates[0] = handler_->catches;
    graph_.Append(block, std::move(on_raise));
    graph_.blocks[block].edges = {handler_->edge};
    if (!continues) return;
    order_.push_back(graph_.AddBlock());
    graph_.blocks[block].edges.push_back({order_.back()});
  }

  void MapValues(Values& values) const {
    for (ValueId& value : values) {
      if (IsNode(value)) value = values_[value];
    }
  }

  // Error messages show the chain of calls, so each node records the inlined calls around it.
  int32_t MapInlinedCall(int32_t index) {
    if (const auto found = inlined_calls_.find(index); found != inlined_calls_.end()) {
      return found->second;
    }
    InlinedCall copy = {call_.immediates[0], call_.span, call_.inlined_call};
    if (index >= 0) {
      copy = program_.inlined_calls[index];
      copy.outer = MapInlinedCall(copy.outer);
    }
    program_.inlined_calls.push_back(copy);
    return inlined_calls_[index] = static_cast<int32_t>(program_.inlined_calls.size() - 1);
  }

  Program& program_;
  Graph& graph_;
  std::vector<BlockId>& order_;
  const Node call_;
  const Graph& callee_;
  const std::optional<CallHandler> handler_;
  const VariableId first_variable_;

  // From the callee's to the copy's.
  std::vector<ValueId> values_;
  std::vector<BlockId> blocks_;
  absl::flat_hash_map<int32_t, int32_t> inlined_calls_;

  std::optional<BlockId> continuation_;  // Not needed if the callee returns only at its end.
  ValueId result_ = kUndefinedValue;
};

}  // namespace

void InlineSmallCalls(Module& module, int32_t function) {
  Graph& graph = module.graph(function);
  Substitution results(graph);
  std::vector<BlockId> order;
  const BlockId original_count = graph.block_count();
  bool has_inlined = false;
  for (BlockId id = 0; id < original_count; ++id) {
    order.push_back(id);
    const std::vector<ValueId> nodes = std::exchange(graph.blocks[id].nodes, {});
    auto edges = std::exchange(graph.blocks[id].edges, {});
    for (size_t i = 0; i < nodes.size(); ++i) {
      const Node& node = graph.nodes[nodes[i]];
      if (!node.Is(Opcode::kCall) || !module.body(node.immediates[0]).is_small) {
        graph.blocks[order.back()].nodes.push_back(nodes[i]);
        continue;
      }
      std::optional<CallHandler> handler;
      if (Node& next = graph.nodes[nodes[i + 1]]; next.op == Op::kOnRaise) {
        handler = {std::move(edges[0]), next.immediates[0]};
        edges.erase(edges.begin());
        next.op = Op::kJump;
      }
      results.Replace(nodes[i], CallInliner(module, graph, order, node, std::move(handler)).Run());
      has_inlined = true;
    }
    graph.blocks[order.back()].edges = std::move(edges);
  }
  if (!has_inlined) return;
  graph.Reorder(order);
  graph.RemoveUnreachableBlocks();
  results.Apply();
}

}  // namespace manyrun::ir
