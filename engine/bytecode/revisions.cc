#include "engine/bytecode/revisions.h"

#include <cmath>
#include <optional>

#include "engine/bytecode/program.h"
#include "engine/random/portable_math.h"

namespace manyrun {
namespace {

bool IsWholeNumber(double number) { return number == std::floor(number); }

// Powers changed only where portable::Pow now rounds a result that it cannot hold exactly.
bool MayRoundDifferently(std::optional<double> base, std::optional<double> exponent) {
  if (base == 2) return false;
  if (!exponent) return true;
  if (*exponent == 2 || *exponent == 0.5) return false;
  // No base has more than ten exact square roots in a row.
  if (!IsWholeNumber(*exponent * 1024)) return false;
  const bool is_exact = base && IsWholeNumber(*base) && IsWholeNumber(*exponent) &&
                        *exponent >= 0 && std::abs(portable::Pow(*base, *exponent)) < 0x1p53;
  return !is_exact;
}

}  // namespace

Revisions RevisionsInCode(const Program& program) {
  Revisions revisions = 0;
  bool seizes_any = false;
  bool preempts = false;
  for (const Instruction& instruction : program.code) {
    seizes_any |= instruction.opcode == Opcode::kSeizeAny;
    preempts |=
        instruction.opcode == Opcode::kNewResource && Preempt{instruction.d} != Preempt::kNever;
    if (instruction.opcode == Opcode::kPower &&
        MayRoundDifferently(ConstantOf(program, instruction.a),
                            ConstantOf(program, instruction.b))) {
      revisions |= kRoundedPowers;
    }
  }
  if (seizes_any && preempts) revisions |= kEvictionAsLastResort;
  return revisions;
}

}  // namespace manyrun
