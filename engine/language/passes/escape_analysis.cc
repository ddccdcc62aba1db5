#include "engine/language/passes/escape_analysis.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "engine/bytecode/lambda_facts.h"
#include "engine/language/ir/liveness.h"

namespace manyrun::ir {
namespace {

// Each field is copied whenever the cell is passed on.
constexpr int32_t kMostReplacedFields = 12;

class EscapeAnalysis {
 public:
  explicit EscapeAnalysis(const Module& module)
      : module_(module), first_holder_(module.program().functions.size()) {
    int32_t count = 0;
    for (const int32_t function : module.functions()) {
      first_holder_[function] = count;
      count += static_cast<int32_t>(module.graph(function).nodes.size());
    }
    holders_.resize(count);
    for (int32_t i = 0; i < count; ++i) holders_[i].parent = i;
  }

  CellLayouts Run() {
    for (const int32_t function : module_.functions()) FindUses(function);
    for (Holder& holder : holders_) {
      Holder& web = WebOf(holder);
      web.web_escapes |= holder.escapes;
      web.web_is_changed |= holder.is_changed;
      if (web.layout.fields == 0) web.layout = holder.layout;
      web.web_escapes |= holder.layout.fields != 0 && holder.layout != web.layout;
    }
    // Code for a subclass may use a field that these cells lack, behind a test of their shape.
    for (Holder& holder : holders_) {
      Holder& web = WebOf(holder);
      web.web_escapes |= holder.fields_used > web.layout.fields;
    }
    std::erase_if(copies_, [&](const Copy& copy) {
      const Holder& web = WebOf(holders_[copy.to]);
      return web.web_escapes || web.layout.fields == 0 || !web.web_is_changed;
    });
    MarkGiversOfChangedCells();
    RefuseCopiesThatCouldDiffer();
    return Layouts();
  }

 private:
  // A value of some function.
  struct Holder {
    int32_t parent = 0;       // In the union-find forest of webs.
    CellLayout layout;        // Of the cell that it makes, if any.
    int32_t fields_used = 0;  // One more than the last field that is read or set through it.
    bool escapes = false;
    // Either it, or a holder that it passes the cell to, sets a field or starts a process with it.
    bool is_changed = false;
    bool is_kept = false;
    // Only for the root of a web.
    bool web_escapes = false;
    bool web_is_changed = false;
  };

  // A value is passed to a parameter.
  struct Copy {
    enum Kind { kAlongEdge, kToCall, kToProcess, kToManyProcesses };

    Kind kind;
    int32_t function;
    ValueId value;
    Use place;
    BlockId edge_target;
    int32_t to;  // The parameter's holder.
  };

  int32_t IndexOf(int32_t function, ValueId value) const { return first_holder_[function] + value; }
  Holder& GiverOf(const Copy& copy) { return holders_[IndexOf(copy.function, copy.value)]; }

  Holder& WebOf(Holder& holder) {
    Holder* at = &holder;
    while (&holders_[at->parent] != at) at = &holders_[at->parent = holders_[at->parent].parent];
    return *at;
  }

  void FindUses(int32_t function) {
    const Graph& graph = module_.graph(function);
    for (const ValueId parameter : graph.blocks[0].parameters) {
      holders_[IndexOf(function, parameter)].escapes |= module_.body(function).has_unknown_callers;
    }
    for (BlockId block = 0; block < graph.block_count(); ++block) {
      int32_t index = 0;
      for (const ValueId id : graph.blocks[block].nodes) NoteNode(function, id, {block, index++});
      for (const Edge& edge : graph.blocks[block].edges) {
        for (size_t i = 0; i < edge.arguments.size(); ++i) {
          NoteCopy({Copy::kAlongEdge, function, edge.arguments[i], Use{block, index}, edge.target,
                    IndexOf(function, graph.blocks[edge.target].parameters[i])});
        }
      }
    }
  }

  void NoteNode(int32_t function, ValueId id, Use place) {
    const Node& node = module_.graph(function).nodes[id];
    const bool makes_small_cell = node.Is(Opcode::kNewCell) && node.immediates[1] != kListShape &&
                                  !node.operands.empty() &&
                                  std::ssize(node.operands) <= kMostReplacedFields;
    Holder& result = holders_[IndexOf(function, id)];
    if (makes_small_cell) result.layout = {node.immediates[0], node.immediates[1]};
    result.escapes |= !makes_small_cell;
    if (AsksOnlyWhatItIs(node)) return;

    std::span<const ValueId> escaping = node.operands;
    if (const auto callees = node.callees(); !callees.empty()) {
      const std::span<const ValueId> arguments = node.run();
      escaping = escaping.first(escaping.size() - arguments.size());
      for (const int32_t callee : WithSides(callees)) {
        for (size_t i = 0; i < arguments.size(); ++i) {
          NoteCopy({KindOfCall(node.opcode), function, arguments[i], place, 0,
                    IndexOf(callee, module_.graph(callee).blocks[0].parameters[i])});
        }
      }
    } else if (AccessesOneField(node)) {
      if (!node.Is(Opcode::kWatch) && IsNode(escaping[0])) {
        Holder& holder = holders_[IndexOf(function, escaping[0])];
        holder.is_changed |= node.Is(Opcode::kSetField);
        holder.fields_used = std::max(holder.fields_used, node.immediates[0] + 1);
      }
      escaping = escaping.subspan(1);
    }
    for (const ValueId operand : escaping) {
      if (IsNode(operand)) holders_[IndexOf(function, operand)].escapes = true;
    }
  }

  // The sides of a filter are given the same arguments as it is.
  std::vector<int32_t> WithSides(std::span<const int32_t> callees) const {
    std::vector<int32_t> all(callees.begin(), callees.end());
    for (const int32_t callee : callees) {
      const LambdaFacts* const facts = module_.program().functions[callee].facts.get();
      if (facts == nullptr || facts->item_side == kNoFunction) continue;
      all.insert(all.end(), {facts->item_side, facts->waiter_side});
    }
    return all;
  }

  bool AsksOnlyWhatItIs(const Node& node) const {
    using enum Opcode;
    const auto is_absent = [&](ValueId value) {
      return value == module_.none() || value == module_.unassigned();
    };
    if (node.Is(kJumpIfSame)) return std::ranges::any_of(node.operands, is_absent);
    return node.Is(kShapeOf) || node.Is(kCheckNotNone) || node.Is(kCheckAssigned) ||
           node.Is(kCheckAttribute);
  }

  static bool AccessesOneField(const Node& node) {
    return node.Is(Opcode::kGetField) || node.Is(Opcode::kSetField) ||
           (node.Is(Opcode::kWatch) && node.immediates[0] == static_cast<int>(Opcode::kGetField));
  }

  static Copy::Kind KindOfCall(Opcode opcode) {
    if (opcode == Opcode::kArrivals) return Copy::kToManyProcesses;
    return Has(opcode, trait::kStartsProcesses) ? Copy::kToProcess : Copy::kToCall;
  }

  void NoteCopy(const Copy& copy) {
    if (copy.value == kUndefinedValue) return;
    if (!IsNode(copy.value)) {
      holders_[copy.to].escapes = true;  // It may be None, which has no fields.
      return;
    }
    GiverOf(copy).is_kept |= copy.kind >= Copy::kToProcess;
    WebOf(GiverOf(copy)).parent = WebOf(holders_[copy.to]).parent;
    copies_.push_back(copy);
  }

  // Carries `is_changed` and `is_kept` back from each parameter to the values that are passed to
  // it.
  void MarkGiversOfChangedCells() {
    std::ranges::sort(copies_, {}, &Copy::to);
    std::vector<const Copy*> pending;
    for (const Copy& copy : copies_) pending.push_back(&copy);
    while (!pending.empty()) {
      const Copy& copy = *pending.back();
      pending.pop_back();
      const Holder& receiver = holders_[copy.to];
      Holder& giver = GiverOf(copy);
      if (giver.is_changed >= receiver.is_changed && giver.is_kept >= receiver.is_kept) continue;
      giver.is_changed |= receiver.is_changed;
      giver.is_kept |= receiver.is_kept;
      const int32_t index = IndexOf(copy.function, copy.value);
      for (const Copy& earlier : std::ranges::equal_range(copies_, index, {}, &Copy::to)) {
        pending.push_back(&earlier);
      }
    }
  }

  void RefuseCopiesThatCouldDiffer() {
    std::ranges::sort(copies_, {}, [](const Copy& c) { return std::pair(c.function, c.value); });
    std::optional<UseLists> uses;
    std::optional<LivenessSearch> liveness;
    bool is_liveness_known = false;
    const Copy* previous = nullptr;
    for (const Copy& copy : copies_) {
      const Graph& graph = module_.graph(copy.function);
      const bool is_new_function = previous == nullptr || previous->function != copy.function;
      if (is_new_function) {
        uses.emplace(graph);
        liveness.emplace(graph);
      }
      if (is_new_function || previous->value != copy.value) {
        is_liveness_known = liveness->Run(copy.value, *uses);
      }
      previous = &copy;
      const Holder& receiver = holders_[copy.to];
      const bool is_lent = copy.kind == Copy::kToCall && !receiver.is_changed && !receiver.is_kept;
      if (is_lent || (is_liveness_known && IsMove(copy, *uses, *liveness))) continue;
      WebOf(holders_[copy.to]).web_escapes = true;
    }
  }

  bool IsMove(const Copy& copy, const UseLists& uses, const LivenessSearch& liveness) const {
    const BasicBlock& block = module_.graph(copy.function).blocks[copy.place.block];
    if (copy.kind == Copy::kAlongEdge) {
      const auto passes_twice = [&](const Edge& edge) {
        return std::ranges::count(edge.arguments, copy.value) > 1;
      };
      return !liveness.IsLiveIn(copy.edge_target) &&
             std::ranges::none_of(block.edges, passes_twice);
    }
    const auto from_here_on = [&](Use use) {
      return std::pair(use.block, std::min(use.index, copy.place.index));
    };
    const auto later_uses = std::ranges::equal_range(
        uses[copy.value], std::pair(copy.place.block, copy.place.index), {}, from_here_on);
    const auto is_live = [&](const Edge& edge) { return liveness.IsLiveIn(edge.target); };
    return copy.kind != Copy::kToManyProcesses && later_uses.size() == 1 &&
           std::ranges::none_of(block.edges, is_live);
  }

  CellLayouts Layouts() {
    CellLayouts layouts(first_holder_.size());
    for (const int32_t function : module_.functions()) {
      for (ValueId id = 0; id < std::ssize(module_.graph(function).nodes); ++id) {
        const Holder& web = WebOf(holders_[IndexOf(function, id)]);
        layouts[function].push_back(web.web_escapes ? CellLayout() : web.layout);
      }
    }
    return layouts;
  }

  const Module& module_;
  std::vector<int32_t> first_holder_;  // By function.
  std::vector<Holder> holders_;
  std::vector<Copy> copies_;
};

}  // namespace

CellLayouts FindReplaceableCells(const Module& module) { return EscapeAnalysis(module).Run(); }

}  // namespace manyrun::ir
