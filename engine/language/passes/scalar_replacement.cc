// Each value that holds a replaceable cell gets a local variable for each of the cell's fields:
//
//   v1 = NewCell v0 3        store $0 v0;  store $1 3
//   v2 = GetField #1 v1      v2 = load $1
//   Spawn serve v1           v3 = load $0;  v4 = load $1;  Spawn serve v3 v4
//
// A parameter that took the cell becomes one for each field. PromoteVariables then removes the
// loads and stores.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "engine/bytecode/lambda_facts.h"
#include "engine/language/ir/substitution.h"
#include "engine/language/passes/escape_analysis.h"
#include "engine/language/passes/passes.h"

namespace manyrun::ir {
namespace {

// By function and then by block: the number of fields for each of its parameters, or 0 for one that
// stays. It is noted before any parameter is replaced.
using ParameterFields = std::vector<std::vector<std::vector<int32_t>>>;

class CellReplacer {
 public:
  CellReplacer(Module& module, int32_t function, const CellLayouts& layouts,
               const ParameterFields& parameter_fields)
      : module_(module),
        graph_(module.graph(function)),
        function_(function),
        layouts_(layouts[function]),
        parameter_fields_(parameter_fields),
        first_variables_(layouts_.size()) {}

  void Run() {
    for (size_t value = 0; value < layouts_.size(); ++value) {
      first_variables_[value] = static_cast<VariableId>(graph_.variables.size());
      graph_.variables.resize(graph_.variables.size() + layouts_[value].fields, kAny);
    }
    UpdateLambdaFacts();
    for (block_ = 0; block_ < graph_.block_count(); ++block_) RewriteBlock();
    shapes_.Apply();
  }

 private:
  int32_t FieldsOf(ValueId value) const { return IsNode(value) ? layouts_[value].fields : 0; }

  // A lambda that is given the parts of a function value is no longer a mere wrapper.
  void UpdateLambdaFacts() {
    auto& facts = module_.program().functions[function_].facts;
    const auto is_replaced = [this](ValueId parameter) { return FieldsOf(parameter) > 0; };
    if (facts == nullptr || std::ranges::none_of(graph_.blocks[0].parameters, is_replaced)) return;
    LambdaFacts updated = *facts;
    updated.is_wrapper = false;
    facts = std::make_shared<LambdaFacts>(std::move(updated));
  }

  void RewriteBlock() {
    const std::vector<ValueId> nodes = std::exchange(graph_.blocks[block_].nodes, {});
    span_ = graph_.nodes[nodes.front()].span;
    ReplaceParameters();
    // Nothing may come between an instruction and its kOnRaise. That instruction sets no field.
    const size_t last_gap = nodes.size() - (graph_.nodes[nodes.back()].op == Op::kOnRaise ? 2 : 1);
    for (size_t i = 0; i < nodes.size(); ++i) {
      span_ = graph_.nodes[nodes[i]].span;
      if (i == last_gap) {
        for (Edge& edge : graph_.blocks[block_].edges) {
          edge.arguments = Spread(edge.arguments, parameter_fields_[function_][edge.target]);
        }
      }
      if (RewriteNode(nodes[i])) graph_.blocks[block_].nodes.push_back(nodes[i]);
    }
  }

  void ReplaceParameters() {
    for (const ValueId parameter : std::exchange(graph_.blocks[block_].parameters, {})) {
      if (FieldsOf(parameter) == 0) graph_.blocks[block_].parameters.push_back(parameter);
      for (int32_t field = 0; field < FieldsOf(parameter); ++field) {
        StoreField(parameter, field, graph_.AddParameter(block_, kAny));
      }
    }
  }

  // Returns whether the node stays.
  bool RewriteNode(ValueId id) {
    if (FieldsOf(id) > 0) {
      for (int32_t field = 0; field < FieldsOf(id); ++field) {
        StoreField(id, field, graph_.nodes[id].operands[field]);
      }
      return false;
    }
    if (const auto callees = graph_.nodes[id].callees(); !callees.empty()) {
      Node call = graph_.nodes[id];
      const Values arguments = Spread(call.run(), parameter_fields_[callees[0]][0]);
      call.operands.resize(call.operands.size() - call.run().size());
      call.operands.insert(call.operands.end(), arguments.begin(), arguments.end());
      graph_.nodes[id] = std::move(call);
      return true;
    }
    Node& node = graph_.nodes[id];
    if (node.Is(Opcode::kJumpIfSame)) {
      // The cell is compared with None or Unassigned, from which a number differs just as well.
      for (ValueId& operand : node.operands) {
        if (FieldsOf(operand) > 0) operand = module_.Number(0);
      }
    }
    if (node.operands.empty() || FieldsOf(node.operands[0]) == 0) return true;
    if (node.Is(Opcode::kShapeOf)) {
      shapes_.Replace(id, module_.Number(layouts_[node.operands[0]].shape));
    }
    // A check is sure to pass. No other process can change the cell, so there is nothing to watch.
    if (!node.Is(Opcode::kGetField) && !node.Is(Opcode::kSetField)) return false;
    node.op = node.Is(Opcode::kGetField) ? Op::kLoad : Op::kStore;
    node.opcode = Opcode::kMove;
    node.immediates[0] += first_variables_[node.operands[0]];
    node.operands.erase(node.operands.begin());
    return true;
  }

  // The arguments, with its fields in place of each replaced cell.
  Values Spread(std::span<const ValueId> arguments, std::span<const int32_t> fields) {
    Values spread;
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (fields[i] == 0) spread.push_back(arguments[i]);
      for (int32_t field = 0; field < fields[i]; ++field) {
        spread.push_back(IsNode(arguments[i]) ? LoadField(arguments[i], field) : kUndefinedValue);
      }
    }
    return spread;
  }

  ValueId LoadField(ValueId cell, int32_t field) {
    return graph_.Append(block_, {.op = Op::kLoad,
                                  .type = kAny,
                                  .immediates = {first_variables_[cell] + field},
                                  .span = span_});
  }

  void StoreField(ValueId cell, int32_t field, ValueId value) {
    graph_.Append(block_, {.op = Op::kStore,
                           .operands = {value},
                           .immediates = {first_variables_[cell] + field},
                           .span = span_});
  }

  Module& module_;
  Graph& graph_;
  Substitution shapes_{graph_};
  const int32_t function_;
  const std::vector<CellLayout>& layouts_;
  const ParameterFields& parameter_fields_;
  std::vector<VariableId> first_variables_;  // By value.
  BlockId block_ = 0;
  SourceSpan span_;
};

}  // namespace

bool ReplaceCellsByScalars(Module& module) {
  const CellLayouts layouts = FindReplaceableCells(module);
  const auto has_any = [](const std::vector<CellLayout>& values) {
    return std::ranges::any_of(values, [](CellLayout layout) { return layout.fields > 0; });
  };
  if (std::ranges::none_of(layouts, has_any)) return false;

  ParameterFields parameter_fields(layouts.size());
  for (const int32_t function : module.functions()) {
    for (const BasicBlock& block : module.graph(function).blocks) {
      std::vector<int32_t>& fields = parameter_fields[function].emplace_back();
      for (const ValueId parameter : block.parameters) {
        fields.push_back(layouts[function][parameter].fields);
      }
    }
  }
  for (const int32_t function : module.functions()) {
    CellReplacer(module, function, layouts, parameter_fields).Run();
  }
  return true;
}

}  // namespace manyrun::ir
