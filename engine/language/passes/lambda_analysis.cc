#include "engine/language/passes/lambda_analysis.h"

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/language/ir/control_flow.h"
#include "engine/language/passes/passes.h"

namespace manyrun::ir {
namespace {

bool IsEqualityBranch(const Node& node) {
  return node.Is(Opcode::kJumpIfEqual) || node.Is(Opcode::kJumpIfSame);
}

// Follows a filter from its start for as long as each branch has one way that rejects the item. So
// it finds the conjuncts of an `and`, or the early returns of a helper. Each node on that path goes
// to the side whose parameters it depends on, and an equality between the sides adds an item to
// their tuples. Anything else that needs both is skipped, or ends the walk if it could fail.
class FilterSplitter {
 public:
  FilterSplitter(Module& module, int32_t lambda)
      : module_(module), lambda_(lambda), graph_(module.graph(lambda)) {
    PromoteVariables(module, graph_);
    PropagateConstants(module, graph_);
    ThreadJumps(module, graph_);
    needs_.resize(graph_.nodes.size());
    for (const ValueId parameter : graph_.blocks[0].parameters) needs_[parameter] = kWaiter;
    needs_[graph_.blocks[0].parameters[0]] = kItem;
  }

  void Run(LambdaFacts& facts) {
    const bool is_exact = Walk() && !has_skipped_;
    if (!is_exact) steps_.resize(steps_in_conjuncts_);
    if (!tests_item_) return;
    facts.is_split_exact = is_exact;
    for (int item = 0; const Step& step : steps_) {
      if (step.pairs_sides)
        facts.by_identity |= uint64_t{step.node.Is(Opcode::kJumpIfSame)} << item++;
    }
    facts.item_side = AddSide(kItem);
    facts.waiter_side = AddSide(kWaiter);
  }

 private:
  // The parameters that a value depends on, as bits.
  enum Needs : uint8_t { kNeither, kItem, kWaiter, kBoth };

  static constexpr size_t kMostSteps = 64;

  struct Step {
    ValueId id;
    Node node;                 // With no block's parameter among its operands.
    size_t passing_edge = 0;   // Of a branch.
    bool pairs_sides = false;  // It is an equality, whose first operand is the item's.
  };

  // A side that is being built.
  struct Side {
    Graph graph;
    absl::flat_hash_map<ValueId, ValueId> copies;
  };

  ValueId Resolve(ValueId value) const {
    const auto found = arguments_.find(value);
    return found != arguments_.end() ? found->second : value;
  }
  Needs NeedsOf(ValueId value) const { return IsNode(value) ? needs_[value] : kNeither; }

  Step StepOf(ValueId id) {
    Step step = {id, graph_.nodes[id]};
    for (ValueId& operand : step.node.operands) {
      operand = Resolve(operand);
      needs_[id] = static_cast<Needs>(needs_[id] | NeedsOf(operand));
    }
    return step;
  }

  // The constant that the filter returns as soon as it takes this edge, if any.
  std::optional<double> ResultAfter(const Edge& edge) const {
    const BasicBlock* block = &graph_.blocks[edge.target];
    for (size_t hops = 0; hops < kMostSteps && block->nodes.size() == 1; ++hops) {
      const Node& end = graph_.nodes[block->nodes[0]];
      if (end.op == Op::kReturn) return module_.NumberOf(end.operands[0]);
      if (end.op != Op::kJump) break;
      block = &graph_.blocks[block->edges[0].target];
    }
    return std::nullopt;
  }

  // Marks an equality that has the item in one operand only. One with a constant needs no partner.
  bool PairSides(Step& step) const {
    Values& operands = step.node.operands;
    const size_t of_item = NeedsOf(operands[0]) == kItem ? 0 : 1;
    const ValueId other = operands[1 - of_item];
    if (NeedsOf(operands[of_item]) != kItem || !IsNode(other) || (NeedsOf(other) & kItem) != 0) {
      return false;
    }
    operands = {operands[of_item], other};
    return step.pairs_sides = true;
  }

  // Whether it tests for None a parameter whose type rules that out. A filter that calls a function
  // value starts with such a test.
  bool IsNeverNone(const Node& test) const {
    return test.Is(Opcode::kJumpIfSame) && test.operands[1] == module_.none() &&
           std::ranges::count(graph_.blocks[0].parameters, test.operands[0]) > 0 &&
           graph_.nodes[test.operands[0]].type.kind == Type::kCell;
  }

  // Returns whether the walk got as far as passing the item.
  bool Walk() {
    for (BlockId id = 0;;) {
      const BasicBlock& block = graph_.blocks[id];
      if (steps_.size() + block.nodes.size() > kMostSteps) return false;
      for (const ValueId node : std::span(block.nodes).first(block.nodes.size() - 1)) {
        if (!TakeNode(node, block)) return false;
      }
      Step end = StepOf(block.nodes.back());
      if (end.node.op == Op::kReturn) return module_.NumberOf(end.node.operands[0]) == 1;
      if (IsNeverNone(end.node)) {
        end.passing_edge = 1;
      } else if (end.node.op != Op::kJump && !TakeBranch(end, block)) {
        return false;
      }
      const Edge& edge = block.edges[end.passing_edge];
      id = edge.target;
      for (size_t i = 0; i < edge.arguments.size(); ++i) {
        const ValueId argument = Resolve(edge.arguments[i]);
        arguments_[graph_.blocks[id].parameters[i]] = argument;
      }
    }
  }

  bool TakeNode(ValueId id, const BasicBlock& block) {
    Step step = StepOf(id);
    const Node& node = step.node;
    if (node.has_opcode() && Has(node.opcode, trait::kActs)) return false;
    const Node& end = graph_.nodes[block.nodes.back()];
    const bool is_conjunct = node.Is(Opcode::kEquals) && id == block.nodes.end()[-2] &&
                             end.Is(Opcode::kJumpIfTrue) && end.operands[0] == id &&
                             ResultAfter(block.edges[1]) == 0;
    if (is_conjunct && PairSides(step)) {
      arguments_[id] = module_.Number(1);  // As it is from here on.
    } else if (needs_[id] == kBoth) {
      return node.has_opcode() && IsPure(node.opcode);
    }
    steps_.push_back(std::move(step));
    return true;
  }

  bool TakeBranch(Step& step, const BasicBlock& block) {
    if (step.node.op != Op::kBranch || !IsConditionalJump(step.node.opcode)) return false;
    step.passing_edge = ResultAfter(block.edges[1]) == 0 ? 0 : 1;
    if (ResultAfter(block.edges[1 - step.passing_edge]) != 0) return false;
    const bool is_paired = IsEqualityBranch(step.node) && step.passing_edge == 0 && PairSides(step);
    if (!is_paired && needs_[step.id] == kBoth) return has_skipped_ = true;
    steps_.push_back(step);
    // Only an equality is worth going past a conjunct that was skipped.
    const auto latest = std::span(steps_).subspan(steps_in_conjuncts_);
    if (has_skipped_ && std::ranges::none_of(latest, &Step::pairs_sides)) return true;
    steps_in_conjuncts_ = steps_.size();
    tests_item_ = std::ranges::any_of(steps_, [&](const Step& s) { return needs_[s.id] & kItem; });
    return true;
  }

  // The side's copy of a value. One that needs no parameter is copied when it is first used.
  ValueId CopyOf(Side& side, ValueId value) const {
    if (!IsNode(value)) return value;
    if (const auto found = side.copies.find(value); found != side.copies.end()) {
      return found->second;
    }
    Node node = std::ranges::find(steps_, value, &Step::id)->node;
    for (ValueId& operand : node.operands) operand = CopyOf(side, operand);
    return side.copies[value] = side.graph.Append(side.graph.block_count() - 1, std::move(node));
  }

  Graph BuildSide(Needs needs) const {
    Side side;
    Graph& graph = side.graph;
    graph.AddBlock();
    for (const ValueId parameter : graph_.blocks[0].parameters) {
      side.copies[parameter] = graph.AddParameter(0, graph_.nodes[parameter].type);
    }
    const auto is_mine = [&](const Step& step) {
      return !step.pairs_sides && (needs_[step.id] == kItem) == (needs == kItem);
    };
    const auto rejection =
        static_cast<BlockId>(1 + std::ranges::count_if(steps_, [&](const Step& s) {
                               return is_mine(s) && s.node.is_terminator();
                             }));
    Values items;
    for (const Step& step : steps_) {
      if (step.pairs_sides) {
        items.push_back(CopyOf(side, step.node.operands[needs == kItem ? 0 : 1]));
        if (!step.node.Is(Opcode::kEquals)) continue;
        graph.Append(graph.block_count() - 1, {.opcode = Opcode::kWatch,
                                               .operands = {items.back(), module_.none()},
                                               .immediates = {static_cast<int>(Opcode::kEquals)},
                                               .span = step.node.span});
      } else if (is_mine(step)) {
        CopyOf(side, step.id);
        if (!step.node.is_terminator()) continue;
        const BlockId next = graph.AddBlock();
        graph.blocks[next - 1].edges = {{rejection}, {rejection}};
        graph.blocks[next - 1].edges[step.passing_edge].target = next;
      }
    }
    const SourceSpan span = module_.program().functions[lambda_].span;
    const auto count = static_cast<int32_t>(items.size());
    const ValueId tuple = graph.Append(rejection - 1, {.opcode = Opcode::kNewCell,
                                                       .type = kCell,
                                                       .operands = std::move(items),
                                                       .immediates = {count, kTupleShape},
                                                       .span = span});
    graph.Append(rejection - 1, {.op = Op::kReturn, .operands = {tuple}, .span = span});
    if (rejection > 1) {
      graph.Append(graph.AddBlock(),
                   {.op = Op::kReturn, .operands = {module_.none()}, .span = span});
    }
    return std::move(graph);
  }

  int32_t AddSide(Needs needs) {
    const SourceSpan span = module_.program().functions[lambda_].span;
    const int32_t side = module_.AddFunction({.name = "lambda", .span = span, .is_lambda = true});
    Graph graph = BuildSide(needs);
    const auto work = static_cast<int32_t>(graph.nodes.size());
    module_.body(side) = {.graph = std::move(graph),
                          .work = work,
                          .is_required = true,
                          .is_callback = true,
                          .is_watched = true};
    return side;
  }

  Module& module_;
  const int32_t lambda_;
  Graph graph_;
  std::vector<Needs> needs_;                         // By node.
  absl::flat_hash_map<ValueId, ValueId> arguments_;  // What a value is known to be, on the path.
  std::vector<Step> steps_;
  size_t steps_in_conjuncts_ = 0;
  bool tests_item_ = false;
  bool has_skipped_ = false;
};

// One sweep over a condition, which gives each value the set of inputs that it is made of.
class InputFinder {
 public:
  InputFinder(Module& module, Graph& graph)
      : module_(module), graph_(graph), slots_(graph.nodes.size(), ConditionInputs::kNotInput) {}

  // Gives nothing if a captured variable or a `me()` finds no slot.
  std::optional<ConditionInputs> Run() {
    const LoopForest loops(graph_);
    for (BlockId id = 0; id < graph_.block_count(); ++id) {
      block_ = id;
      const std::vector<ValueId> nodes = std::exchange(graph_.blocks[id].nodes, {});
      span_ = graph_.nodes[nodes[0]].span;
      if (id == 0) {
        for (const ValueId captured : graph_.blocks[0].parameters) AddInput(captured, 0, true);
      }
      for (const ValueId node : nodes) Visit(node, loops.innermost[id] != LoopForest::kNoLoop);
      for (const Edge& edge : graph_.blocks[id].edges) found_.used |= SlotsOf(edge.arguments);
    }
    if (next_slot_ > kNoteSlots) return std::nullopt;
    return std::move(found_);
  }

 private:
  static constexpr int kMostSlotsOfTest = 6;

  SlotSet SlotsOf(ValueId value) const { return IsNode(value) ? slots_[value] : 0; }
  SlotSet SlotsOf(std::span<const ValueId> values) const {
    SlotSet slots = 0;
    for (const ValueId value : values) slots |= SlotsOf(value);
    return slots;
  }

  // A tuple that is made here stands for its items. Its identity differs at each evaluation.
  bool IsNewTuple(ValueId value) const {
    return IsNode(value) && graph_.nodes[value].Is(Opcode::kNewCell) &&
           graph_.nodes[value].immediates[1] == kTupleShape;
  }

  // So does a sum for its terms, as one of those may be the waiter's own and the other not.
  bool IsSum(ValueId value) const {
    return IsNode(value) &&
           (graph_.nodes[value].Is(Opcode::kAdd) || graph_.nodes[value].Is(Opcode::kSubtract));
  }

  // Whether its result stays the same, and alive, until something changes that it has watched.
  static bool MayBeInput(const Node& node) {
    if (node.op != Op::kInstruction || !FallsThrough(node.opcode) || node.operands.empty() ||
        Has(node.opcode, trait::kActs) || Has(node.opcode, trait::kCallsMethods)) {
      return false;
    }
    const Reads reads = FactsOf(node.opcode).reads;
    if (reads == Reads::kField || reads == Reads::kItem || reads == Reads::kKey) return true;
    const bool is_scalar = node.type.kind == Type::kNumber || node.type.kind == Type::kVoid;
    return is_scalar && (reads == Reads::kNothing || reads == Reads::kLength);
  }

  void Visit(ValueId id, bool is_in_loop) {
    const Node node = graph_.nodes[id];
    span_ = node.span;
    const SlotSet operands = SlotsOf(node.operands);
    const bool has_tuple =
        std::ranges::any_of(node.operands, [&](ValueId v) { return IsNewTuple(v); });
    const bool compares =
        node.Is(Opcode::kEquals) || ComparesSizes(node) || (IsEqualityBranch(node) && !has_tuple);
    const bool is_test = compares && !is_in_loop && (operands & found_.personal) != 0 &&
                         next_slot_ + kMostSlotsOfTest <= kNoteSlots;
    if (is_test) AddTest(node);
    graph_.blocks[block_].nodes.push_back(id);
    if (is_test || node.Is(Opcode::kWatch)) return;

    const bool is_of_inputs = (operands & ConditionInputs::kNotInput) == 0 && !has_tuple;
    if (node.op == Op::kLoadGlobal) {
      if (!module_.IsShared(node.immediates[0])) slots_[id] = 0;
    } else if (IsNewTuple(id) || IsSum(id)) {
      slots_[id] = operands;
    } else if (node.Is(Opcode::kMe)) {
      AddInput(id, 0, true);
    } else if (!is_of_inputs || !MayBeInput(node) || next_slot_ >= kNoteSlots) {
      found_.used |= operands;
    } else if (operands == 0 && FactsOf(node.opcode).reads == Reads::kNothing) {
      slots_[id] = 0;
    } else {
      TagWatch();
      AddInput(id, operands, (operands & found_.personal) != 0);
    }
  }

  static bool ComparesSizes(const Node& node) {
    return node.Is(Opcode::kJumpIfLess) || node.Is(Opcode::kJumpIfAtMost);
  }

  // Says of the Watch before the latest node that it is for the next input.
  void TagWatch() {
    const std::vector<ValueId>& nodes = graph_.blocks[block_].nodes;
    if (FactsOf(graph_.nodes[nodes.back()].opcode).reads == Reads::kNothing) return;
    graph_.nodes[nodes.end()[-2]].immediates[1] = next_slot_ + 1;
  }

  void AddInput(ValueId id, SlotSet operands, bool is_personal) {
    const int slot = next_slot_;
    AddNote(graph_.nodes[id].type.kind == Type::kVoid ? module_.none() : id);
    if (slot >= kNoteSlots) return;
    found_.inputs.push_back({slot, operands});
    slots_[id] = SlotBit(slot);
    if (is_personal) found_.personal |= SlotBit(slot);
  }

  void AddTest(const Node& node) {
    const Values& sides = node.operands;
    found_.tests.push_back({node.opcode, next_slot_, SlotsOf(sides[0]), SlotsOf(sides[1])});
    for (const ValueId side : sides) AddNote(side);
    if (!ComparesSizes(node)) return;
    for (const int side : {0, 1}) {
      if (IsSum(sides[side])) AddTerms(sides[side], side == 0, SlotsOf(sides[1 - side]));
    }
  }

  void AddTerms(ValueId id, bool is_on_left, SlotSet other_side) {
    const Node sum = graph_.nodes[id];
    const double signs[] = {1, sum.Is(Opcode::kSubtract) ? -1.0 : 1.0};
    for (const int term : {0, 1}) {
      const int partner = 1 - term;
      found_.tests.back().terms.push_back({is_on_left, next_slot_ + term, next_slot_ + partner,
                                           signs[term], signs[partner], SlotsOf(sum.operands[term]),
                                           SlotsOf(sum.operands[partner]) | other_side});
    }
    for (const ValueId term : sum.operands) AddNote(term);
  }

  void AddNote(ValueId value) {
    if (next_slot_++ >= kNoteSlots) return;
    graph_.Append(block_, {.opcode = Opcode::kNote,
                           .operands = {value},
                           .immediates = {next_slot_ - 1},
                           .span = span_});
  }

  Module& module_;
  Graph& graph_;
  std::vector<SlotSet> slots_;  // By node.
  ConditionInputs found_;
  int next_slot_ = 0;
  BlockId block_ = 0;
  SourceSpan span_;
};

}  // namespace

void SplitFilter(Module& module, int32_t lambda, LambdaFacts& facts) {
  FilterSplitter(module, lambda).Run(facts);
}

std::optional<ConditionInputs> NoteInputs(Module& module, Graph& graph, bool reads_unwatched) {
  bool uses_me = false;
  bool calls = false;
  ForEachNode(graph, [&](const Node& node) {
    uses_me |= node.Is(Opcode::kMe);
    calls |= node.Is(Opcode::kCall);
  });
  if (calls && reads_unwatched) return std::nullopt;  // The callee may use `me()`.
  if (!uses_me && graph.blocks[0].parameters.empty()) return ConditionInputs();
  PromoteVariables(module, graph);
  return InputFinder(module, graph).Run();
}

}  // namespace manyrun::ir
