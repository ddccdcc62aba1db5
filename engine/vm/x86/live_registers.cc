#include "engine/vm/x86/live_registers.h"

#include <algorithm>
#include <string_view>
#include <utility>

namespace manyrun::vm::x86 {
namespace {

// Each sweep carries liveness round one more level of loops.
constexpr int kMostSweeps = 8;

uint64_t BitsOf(Operand first, int count) {
  uint64_t bits = 0;
  for (int i = 0; i < count; ++i) bits |= OperandSet::BitOf(first + i);
  return bits;
}

uint64_t LiveBefore(const Instruction& instruction, uint64_t at_next, uint64_t at_target) {
  const Opcode opcode = instruction.opcode;
  const std::string_view signature = SignatureOf(opcode);
  uint64_t read = 0;
  for (size_t field = 0; field < signature.size(); ++field) {
    const Operand operand = instruction.*kInstructionFields[field];
    const char letter = signature[field];
    if (letter == 'w' || letter == 's') at_next &= ~BitsOf(operand, ResultWidth(opcode));
    if (IsValueField(letter)) read |= OperandSet::BitOf(operand);
    if (letter == 't') {
      read |= BitsOf(operand, ResultWidth(opcode == Opcode::kForList ? Opcode::kStartList
                                                                     : Opcode::kStartRange));
    }
  }
  return read | at_target | (FallsThrough(opcode) ? at_next : 0);
}

}  // namespace

std::vector<OperandSet> FindLiveRegisters(std::span<const Instruction> function,
                                          std::span<const InstructionPlan> plans) {
  std::vector<OperandSet> live(function.size() + 1);
  for (int sweep = 0; sweep < kMostSweeps; ++sweep) {
    bool has_grown = false;
    for (auto at = std::ssize(function) - 1; at >= 0; --at) {
      const Instruction& instruction = function[at];
      OperandSet before = OperandSet::All();
      if (plans[at].sees_only_operands) {
        const bool jumps = SignatureOf(instruction.opcode).starts_with('j');
        before.bits =
            LiveBefore(instruction, live[at + 1].bits, jumps ? live[at + instruction.to].bits : 0);
      }
      has_grown |= std::exchange(live[at], before).bits != before.bits;
    }
    if (!has_grown) return live;
  }
  std::ranges::fill(live, OperandSet::All());
  return live;
}

}  // namespace manyrun::vm::x86
