// The arithmetic that the compiler may do ahead of time.

#ifndef MANYRUN_ENGINE_BYTECODE_FOLDING_H_
#define MANYRUN_ENGINE_BYTECODE_FOLDING_H_

#include <cmath>
#include <optional>

#include "engine/bytecode/opcode.h"

namespace manyrun {

// What the instruction gives for these operands. There is no result for an opcode that is not
// simple, or where it would fail or give NaN: those are left to the VM. Negate ignores `b`.
inline std::optional<double> FoldArithmetic(Opcode opcode, double a, double b) {
  double result = NAN;
  if (opcode == Opcode::kAdd) result = a + b;
  if (opcode == Opcode::kSubtract) result = a - b;
  if (opcode == Opcode::kMultiply) result = a * b;
  if (opcode == Opcode::kDivide && b != 0) result = a / b;
  if (opcode == Opcode::kNegate) result = -a;
  return std::isnan(result) ? std::nullopt : std::optional(result);
}

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_BYTECODE_FOLDING_H_
