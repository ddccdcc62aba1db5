#include "engine/language/passes/constant_folding.h"

#include <algorithm>

#include "engine/bytecode/folding.h"

namespace manyrun::ir {

std::optional<ValueId> FoldInstruction(Module& module, Opcode opcode,
                                       std::span<const ValueId> operands) {
  if (operands.empty()) return std::nullopt;
  const std::optional<double> a = module.NumberOf(operands.front());
  const std::optional<double> b = module.NumberOf(operands.back());
  if (!a || !b) return std::nullopt;
  const std::optional<double> result = FoldArithmetic(opcode, *a, *b);
  return result ? std::optional(module.Number(*result)) : std::nullopt;
}

std::optional<int> FoldBranch(const Module& module, Opcode opcode,
                              std::span<const ValueId> operands) {
  if (!IsConditionalJump(opcode) || !std::ranges::all_of(operands, IsConstant)) return std::nullopt;
  const auto edge = [](bool jumps) { return jumps ? 0 : 1; };
  // Equal constants have one id.
  if (opcode == Opcode::kJumpIfSame) return edge(operands[0] == operands[1]);
  const std::optional<double> a = module.NumberOf(operands.front());
  const std::optional<double> b = module.NumberOf(operands.back());
  if (!a || !b) return std::nullopt;
  switch (opcode) {
    case Opcode::kJumpIfTrue:
      return edge(*a != 0);
    case Opcode::kJumpIfLess:
      return edge(*a < *b);
    case Opcode::kJumpIfAtMost:
      return edge(*a <= *b);
    case Opcode::kJumpIfEqual:
      return edge(*a == *b);
    default:
      return std::nullopt;
  }
}

}  // namespace manyrun::ir
