#include "engine/language/ir/module.h"

#include <algorithm>
#include <bit>
#include <iterator>
#include <memory>
#include <ranges>
#include <utility>
#include <variant>

namespace manyrun::ir {

Module::Module(Program program)
    : program_(std::move(program)),
      none_(AddStatic(NoneConstant{}, /*is_global=*/false)),
      unassigned_(AddStatic(UnassignedConstant{}, /*is_global=*/false)) {}

int32_t Module::AddFunction(Function function) {
  program_.functions.push_back(std::move(function));
  bodies_.emplace_back();
  return static_cast<int32_t>(bodies_.size() - 1);
}

std::vector<bool> Module::FindReachable(absl::FunctionRef<bool(const Body&)> is_root,
                                        absl::FunctionRef<bool(const Node&)> is_followed) const {
  std::vector<bool> is_reached(bodies_.size());
  std::vector<int32_t> pending;
  const auto reach = [&](int32_t function) {
    if (!is_reached[function]) pending.push_back(function);
    is_reached[function] = true;
  };
  for (const int32_t function : order_) {
    if (is_root(body(function))) reach(function);
  }
  while (!pending.empty()) {
    const Graph& caller = graph(pending.back());
    pending.pop_back();
    ForEachNode(caller, [&](const Node& node) {
      if (is_followed(node)) std::ranges::for_each(node.callees(), reach);
    });
  }
  return is_reached;
}

void Module::RemoveUnusedFunctions() {
  const std::vector<bool> is_used =
      FindReachable([](const Body& root) { return root.is_required; }, &Node::has_opcode);
  for (const int32_t function : order_) {
    if (!is_used[function]) graph(function) = {};
  }
  std::erase_if(order_, [&](int32_t function) { return graph(function).blocks.empty(); });
}

ValueId Module::Number(double number) {
  const auto [entry, is_new] = numbers_.try_emplace(std::bit_cast<uint64_t>(number));
  if (is_new) entry->second = AddStatic(number, /*is_global=*/false);
  return entry->second;
}

ValueId Module::Constant(const StaticValue& value) {
  if (const double* number = std::get_if<double>(&value)) return Number(*number);
  if (std::holds_alternative<NoneConstant>(value)) return none_;
  if (const auto* text = std::get_if<std::string>(&value)) {
    const auto [entry, is_new] = strings_.try_emplace(*text);
    if (is_new) entry->second = AddStatic(value, /*is_global=*/false);
    return entry->second;
  }
  return AddStatic(value, /*is_global=*/false);
}

std::optional<double> Module::NumberOf(ValueId value) const {
  return IsConstant(value) ? ConstantOf(program_, value) : std::nullopt;
}

Type Module::TypeOf(const Graph& graph, ValueId value) const {
  if (IsNode(value)) return graph.nodes[value].type;
  if (IsRaised(value) || NumberOf(value)) return kNumber;
  if (!IsConstant(value)) return kAny;
  const StaticValue& constant = program_.statics[~value].value;
  const bool is_cell = std::holds_alternative<std::shared_ptr<const NumberList>>(constant) ||
                       std::holds_alternative<MemberConstant>(constant);
  return is_cell ? kCell : kAny;
}

Operand Module::AddGlobal(bool is_shared) {
  const Operand global = AddStatic(UnassignedConstant{}, /*is_global=*/true);
  if (is_shared) shared_globals_.insert(global);
  return global;
}

int32_t Module::AddText(const std::string& text) {
  const auto [entry, is_new] = texts_.emplace(text, std::ssize(texts_));
  if (is_new) program_.texts.push_back(text);
  return entry->second;
}

int32_t Module::AddFormat(Format format) {
  program_.formats.push_back(std::move(format));
  return static_cast<int32_t>(program_.formats.size() - 1);
}

Operand Module::AddStatic(StaticValue value, bool is_global) {
  program_.statics.push_back({std::move(value), is_global});
  return ~static_cast<Operand>(program_.statics.size() - 1);
}

}  // namespace manyrun::ir
