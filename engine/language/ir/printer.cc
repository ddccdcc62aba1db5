#include "engine/language/ir/printer.h"

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/bytecode/disassembler.h"

namespace manyrun::ir {
namespace {

std::string TypeText(Type type) {
  constexpr const char* kNames[] = {"void", "number", "cell", "object", "iterator", "any"};
  if (type.tuple_size > 0) return "tuple";
  return type.is_whole ? "whole" : kNames[type.kind];
}

class GraphPrinter {
 public:
  GraphPrinter(const Module& module, int32_t function, std::string& text)
      : program_(module.program()),
        graph_(module.graph(function)),
        numbers_(graph_.nodes.size()),
        text_(text) {}

  void Run() {
    for (BlockId id = 0; id < graph_.block_count(); ++id) {
      const BasicBlock& block = graph_.blocks[id];
      std::vector<std::string> parameters;
      for (const ValueId parameter : block.parameters) parameters.push_back(Define(parameter));
      absl::StrAppend(&text_, "  b", id, InBrackets(parameters), ":\n");
      for (const ValueId node : block.nodes) PrintNode(node, block);
    }
  }

 private:
  static std::string InBrackets(const std::vector<std::string>& items) {
    return items.empty() ? "" : absl::StrCat("(", absl::StrJoin(items, ", "), ")");
  }

  std::string Define(ValueId id) {
    numbers_[id] = count_++;
    return absl::StrCat(ValueText(id), ": ", TypeText(graph_.nodes[id].type));
  }

  std::string ValueText(ValueId value) const {
    if (IsNode(value)) return absl::StrCat("v", numbers_[value]);
    if (IsRaised(value)) return absl::StrCat("raised", value - kRaisedValues[0]);
    return value == kUndefinedValue ? "undefined" : OperandText(program_, value);
  }

  std::vector<std::string> ValueTexts(std::span<const ValueId> values) const {
    std::vector<std::string> texts;
    for (const ValueId value : values) texts.push_back(ValueText(value));
    return texts;
  }

  void PrintNode(ValueId id, const BasicBlock& block) {
    const Node& node = graph_.nodes[id];
    text_ += "    ";
    if (node.type.kind != Type::kVoid) absl::StrAppend(&text_, Define(id), " = ");
    text_ += Operation(node);
    for (const std::string& operand : ValueTexts(node.operands)) text_ += " " + operand;
    for (size_t i = 0; node.is_terminator() && i < block.edges.size(); ++i) {
      const Edge& edge = block.edges[i];
      absl::StrAppend(&text_, i == 0 ? " -> b" : " else b", edge.target,
                      InBrackets(ValueTexts(edge.arguments)));
    }
    text_ += "\n";
  }

  // Its name and immediates.
  std::string Operation(const Node& node) const {
    const int32_t first = node.immediates[0];
    switch (node.op) {
      case Op::kLoadGlobal:
        return absl::StrCat("load ", OperandText(program_, first));
      case Op::kLoad:
        return absl::StrCat("load $", first);
      case Op::kStore:
        return absl::StrCat("store $", first);
      case Op::kJump:
        return "jump";
      case Op::kLoop:
        return absl::StrCat("loop #", first);
      case Op::kOnRaise:
        return "on_raise";
      case Op::kReturn:
        return "return";
      case Op::kUnreachable:
        return "unreachable";
      default:
        break;
    }
    std::string text(FactsOf(node.opcode).name);
    const int32_t* immediate = node.immediates.data();
    for (const char letter : SignatureOf(node.opcode)) {
      if (letter == 'g') text += " " + OperandText(program_, *immediate++);
      if (IsIntegerField(letter)) text += " " + IntegerText(program_, letter, *immediate++);
    }
    return text;
  }

  const Program& program_;
  const Graph& graph_;
  std::vector<int32_t> numbers_;  // By node.
  int32_t count_ = 0;
  std::string& text_;
};

}  // namespace

std::string Print(const Module& module) {
  std::string text;
  for (const int32_t function : module.functions()) {
    absl::StrAppend(&text, FunctionTitle(module.program(), function), ":\n");
    GraphPrinter(module, function, text).Run();
  }
  return text;
}

}  // namespace manyrun::ir
