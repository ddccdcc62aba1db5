// The intermediate representation (IR) of one function: a control-flow graph in static single
// assignment (SSA) form. README.md teaches it by example, and ir_verifier.cc checks its rules.
//
// A node computes one value, once. Where paths meet, a block has parameters, and each edge into it
// passes arguments; other compilers use phi nodes for this. The function's own parameters are those
// of its first block.
//
// Blocks are numbered in the order in which their code will be laid out, which is that of the text.
// Every edge leads to a later block, except that of a kLoop. A loop is therefore a range of blocks,
// and one sweep in order sees each value's definition before its uses.

#ifndef MANYRUN_ENGINE_LANGUAGE_IR_GRAPH_H_
#define MANYRUN_ENGINE_LANGUAGE_IR_GRAPH_H_

#include <array>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "engine/bytecode/opcode.h"
#include "engine/bytecode/program.h"
#include "engine/diagnostics/diagnostic.h"
#include "engine/language/ir/type.h"

namespace manyrun::ir {

using BlockId = int32_t;
using VariableId = int32_t;

// The index of the node that computes a value. A negative one needs no node: it is the Operand of a
// constant in the program's statics, or one of the special values below.
using ValueId = int32_t;
using Values = absl::InlinedVector<ValueId, 4>;

// A value that is passed along an edge but never looked at, so that any bits will do.
inline constexpr ValueId kUndefinedValue = std::numeric_limits<ValueId>::min();

// The kind, cause and remaining work of an exception. Only the edge to a handler can pass them.
inline constexpr std::array<ValueId, kExceptionRegisters> kRaisedValues = {
    kUndefinedValue + 1, kUndefinedValue + 2, kUndefinedValue + 3};

constexpr bool IsNode(ValueId value) { return value >= 0; }
constexpr bool IsConstant(ValueId value) { return value < 0 && value > kRaisedValues.back(); }
constexpr bool IsRaised(ValueId value) {
  return value >= kRaisedValues.front() && value <= kRaisedValues.back();
}

enum class Op : uint8_t {
  // Does `opcode`. Its operands are the values of the opcode's signature, and then those of its
  // run. Its immediates are the signature's integers and global.
  kInstruction,
  kParameter,   // Of a block.
  kLoadGlobal,  // The immediate is the global's Operand.
  // These read and write the local variable in the immediate. Lowering uses them freely, and
  // PromoteVariables turns them into SSA values.
  kLoad,
  kStore,

  // The rest are terminators: each block ends with exactly one.
  kJump,
  // Does `opcode`, and takes edge 0 if that jumps and edge 1 if not. It may have a result, such as
  // a loop's next item, which exists only on one of the edges.
  kBranch,
  // Goes back to the start of a loop. The immediates are the work of one round, and whether the
  // loop is a `while`.
  kLoop,
  // Follows an instruction that may raise. It takes edge 0 if that raised, and otherwise edge 1, if
  // the instruction can continue. The immediate is Handler::catches.
  kOnRaise,
  kReturn,
  kUnreachable,  // Follows an instruction that never continues.
};

struct Node {
  Op op = Op::kInstruction;
  Opcode opcode = Opcode::kMove;
  Type type;               // Of its result.
  bool may_raise = false;  // It may raise an exception that something in the model could catch.
  Values operands;
  std::array<int32_t, 2> immediates = {};
  SourceSpan span;
  int32_t inlined_call = -1;  // As in InstructionInfo.

  bool is_terminator() const { return op >= Op::kJump; }
  bool has_opcode() const { return op == Op::kInstruction || op == Op::kBranch; }
  bool Is(Opcode other) const { return has_opcode() && opcode == other; }

  // The operands that make up its run, such as the arguments of a call.
  std::span<const ValueId> run() const;

  // The functions that it calls, starts, or has the VM evaluate. Each gets run() as its arguments.
  absl::InlinedVector<int32_t, 2> callees() const;
};

struct Edge {
  BlockId target = 0;
  Values arguments;
};

struct BasicBlock {
  std::vector<ValueId> parameters;
  std::vector<ValueId> nodes;  // The last is the terminator.
  absl::InlinedVector<Edge, 2> edges;
};

struct Graph {
  std::vector<Node> nodes;  // A node that no block lists has been deleted.
  std::vector<BasicBlock> blocks;
  std::vector<Type> variables;

  // These may move the nodes or the blocks, so they end any reference to one.
  ValueId Add(Node node);
  ValueId Append(BlockId block, Node node);
  ValueId AddParameter(BlockId block, Type type);
  BlockId AddBlock();
  VariableId AddVariable(Type type);

  BlockId block_count() const { return static_cast<BlockId>(blocks.size()); }
  Node& TerminatorOf(BlockId block) { return nodes[blocks[block].nodes.back()]; }
  const Node& TerminatorOf(BlockId block) const { return nodes[blocks[block].nodes.back()]; }

  // Turns the branch that ends the block into a jump along one of its edges.
  void KeepOnlyEdge(BlockId block, int edge);
  // Renumbers the blocks to be in this order, and deletes those that it leaves out.
  void Reorder(std::span<const BlockId> order);
  void RemoveUnreachableBlocks();
};

// Calls visit(node) on each node of each block, in order. Parameters are left out.
template <typename GraphType, typename Visit>
void ForEachNode(GraphType& graph, Visit visit) {
  for (auto& block : graph.blocks) {
    for (const ValueId id : block.nodes) visit(graph.nodes[id]);
  }
}

// Calls visit(value) on each operand of the block's nodes, and on each argument of its edges.
template <typename GraphType, typename Visit>
void ForEachUse(GraphType& graph, BlockId block, Visit visit) {
  for (const ValueId id : graph.blocks[block].nodes) {
    for (auto& operand : graph.nodes[id].operands) visit(operand);
  }
  for (auto& edge : graph.blocks[block].edges) {
    for (auto& argument : edge.arguments) visit(argument);
  }
}

}  // namespace manyrun::ir

#endif  // MANYRUN_ENGINE_LANGUAGE_IR_GRAPH_H_
