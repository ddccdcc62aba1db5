// Dominator-based value numbering, which removes common subexpressions, repeated checks, and
// branches whose outcome an earlier one has settled.
//
// One sweep keeps the latest node that computed each expression. A later one can use it if it
// dominates, and nothing between them in the order of the code changes what it read. Since edges
// lead forwards, that covers every path, provided that a loop makes all its changes at its header.
//
// No value is reused after other code may have run. So none takes up room in a waiting process.

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/language/ir/control_flow.h"
#include "engine/language/ir/substitution.h"
#include "engine/language/passes/passes.h"

namespace manyrun::ir {
namespace {

// A set of the parts into which all that can change is divided. Fields and globals share parts.
using Memory = uint64_t;
constexpr Memory kAllMemory = ~Memory{0};
constexpr Memory kListMemory = Memory{1} << 61;  // And that of dicts and sets.
constexpr Memory kObjectMemory = Memory{1} << 62;
constexpr Memory kClockMemory = Memory{1} << 63;  // It changes whenever other code may run.

Memory FieldMemory(const Node& node) { return Memory{1} << node.immediates[0] % 40; }
Memory GlobalMemory(const Node& node) { return Memory{1} << (40 + ~node.immediates[0] % 21); }

Memory ChangedBy(const Module& module, const Node& node) {
  using enum Opcode;
  if (!node.has_opcode()) return 0;
  const Opcode opcode = node.opcode;
  if (Suspends(opcode) || OpensFrame(opcode)) return kAllMemory;
  if (Has(opcode, trait::kCallsMethods) && module.has_methods()) return kAllMemory;
  if (!Has(opcode, trait::kActs)) return 0;
  if (Has(opcode, trait::kChangesList)) return kListMemory;
  switch (opcode) {
    case kSetField:
      return FieldMemory(node);
    case kSetGlobal:
      return GlobalMemory(node);
#define MANYRUN_CASE(name, ...) case k##name:
      MANYRUN_DRAW_OPCODES(MANYRUN_CASE)
#undef MANYRUN_CASE
    case kForRange:
    case kForList:
    case kWatch:
    case kWatchGlobal:
    case kLogCell:
      return 0;
    default:
      // Serving a queue may evaluate a `where=`, and that may call a method.
      return FindField(opcode, "o") && !module.has_methods() ? kObjectMemory : kAllMemory;
  }
}

bool ChecksOnlyItsOperand(const Node& node) {
  return node.Is(Opcode::kCheckAssigned) || node.Is(Opcode::kCheckAttribute) ||
         node.Is(Opcode::kCheckNotNone);
}

// The part that the node depends on, or 0 if it holds for ever. Nothing, if it must run each time:
// it acts, or makes something, or may count work.
std::optional<Memory> ReadBy(const Node& node) {
  if (node.op == Op::kLoadGlobal) return GlobalMemory(node);
  if (node.op != Op::kInstruction) return std::nullopt;
  if (ChecksOnlyItsOperand(node)) return 0;
  if (node.Is(Opcode::kGetField)) return FieldMemory(node);
  if (node.Is(Opcode::kGetItem)) return kListMemory;
  if (node.type.kind != Type::kNumber || Has(node.opcode, trait::kActs)) return std::nullopt;
  switch (FactsOf(node.opcode).reads) {
    case Reads::kLength:
      return kListMemory;
    case Reads::kObject:
      return kObjectMemory;
    case Reads::kNothing:
      if (node.Is(Opcode::kShapeOf) || !FindField(node.opcode, "vr")) return kClockMemory;
      return std::nullopt;
    default:
      return std::nullopt;
  }
}

class ValueNumberer {
 public:
  ValueNumberer(const Module& module, Graph& graph)
      : module_(module),
        graph_(graph),
        predecessors_(graph),
        dominators_(graph, predecessors_),
        substitution_(graph) {}

  void Run() {
    const std::vector<Memory> changed_at_start = FindChangesOfLoops();
    for (block_ = 0; block_ < graph_.block_count(); ++block_) {
      Change(changed_at_start[block_]);
      NoteBranchTaken();
      for (const ValueId id : graph_.blocks[block_].nodes) Visit(id);
    }
    graph_.RemoveUnreachableBlocks();
    substitution_.Apply();
  }

 private:
  using Expression = std::tuple<Op, Opcode, Type::Kind, int32_t, Values>;
  struct Known {
    int32_t result;  // A value, or the edge that a branch takes.
    BlockId block;
    int64_t time;
  };

  static Expression ExpressionOf(const Node& node) {
    // The immediate of a check is only its message.
    return {node.op, node.opcode, node.type.kind,
            ChecksOnlyItsOperand(node) ? 0 : node.immediates[0], node.operands};
  }

  // By header.
  std::vector<Memory> FindChangesOfLoops() const {
    const LoopForest forest(graph_);
    std::vector<Memory> changes(graph_.blocks.size());
    for (BlockId block = graph_.block_count() - 1; block > 0; --block) {
      if (forest.innermost[block] == LoopForest::kNoLoop) continue;
      const auto [header, latch, outer] = forest.loops[forest.innermost[block]];
      for (const ValueId id : graph_.blocks[block].nodes) {
        changes[header] |= ChangedBy(module_, graph_.nodes[id]);
      }
      if (block == header && outer != LoopForest::kNoLoop) {
        changes[forest.loops[outer].header] |= changes[header];
      }
    }
    return changes;
  }

  void Change(Memory parts) {
    ++time_;
    for (; parts != 0; parts &= parts - 1) changed_at_[std::countr_zero(parts)] = time_;
  }

  void Note(const Node& node, int32_t result) {
    known_[ExpressionOf(node)] = {result, block_, time_};
  }

  std::optional<int32_t> Recall(const Node& node, Memory part) const {
    const auto found = known_.find(ExpressionOf(node));
    if (found == known_.end()) return std::nullopt;
    const auto [result, block, time] = found->second;
    const bool is_fresh = part == 0 || changed_at_[std::countr_zero(part)] <= time;
    return is_fresh && dominators_.Dominates(block, block_) ? std::optional(result) : std::nullopt;
  }

  void NoteBranchTaken() {
    if (predecessors_[block_].size() != 1) return;
    const auto [source, edge] = predecessors_[block_].front();
    const Node& branch = graph_.TerminatorOf(source);
    if (branch.op != Op::kBranch || !IsConditionalJump(branch.opcode)) return;
    Note(branch, edge);
    if (branch.Is(Opcode::kJumpIfSame) && edge == 1 && branch.operands[1] == module_.none()) {
      Note({.opcode = Opcode::kCheckNotNone, .operands = {branch.operands[0]}}, kUndefinedValue);
    }
  }

  void Visit(ValueId id) {
    Node& node = graph_.nodes[id];
    for (ValueId& operand : node.operands) operand = substitution_.Resolve(operand);
    if (const std::optional<Memory> part = ReadBy(node)) {
      const std::optional<ValueId> earlier = Recall(node, *part);
      earlier ? substitution_.Replace(id, *earlier) : Note(node, id);
    } else if (const auto taken = node.op == Op::kBranch ? Recall(node, 0) : std::nullopt) {
      graph_.KeepOnlyEdge(block_, *taken);
    } else {
      Change(ChangedBy(module_, node));
    }
  }

  const Module& module_;
  Graph& graph_;
  const Predecessors predecessors_;
  const Dominators dominators_;
  Substitution substitution_;
  absl::flat_hash_map<Expression, Known> known_;
  BlockId block_ = 0;
  int64_t time_ = 0;
  std::array<int64_t, 64> changed_at_ = {};  // By part.
};

}  // namespace

void NumberValues(Module& module, Graph& graph) { ValueNumberer(module, graph).Run(); }

}  // namespace manyrun::ir
