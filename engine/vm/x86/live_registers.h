// Finds the registers whose slots in the frame must hold what the interpreter would have put there.
//
// That is more than ordinary liveness. The collector looks at every register, needed or not, and
// what it finds counts towards the limits of work and memory. So an instruction that may collect,
// or let other code run, is taken to read them all.

#ifndef MANYRUN_ENGINE_VM_X86_LIVE_REGISTERS_H_
#define MANYRUN_ENGINE_VM_X86_LIVE_REGISTERS_H_

#include <cstdint>
#include <span>
#include <vector>

#include "engine/bytecode/program.h"
#include "engine/vm/x86/instruction_plan.h"

namespace manyrun::vm::x86 {

// A set of operands. It always has the statics, and the registers past the first 64.
struct OperandSet {
  static constexpr OperandSet All() { return {~uint64_t{0}}; }
  static constexpr uint64_t BitOf(Operand operand) {
    return operand >= 0 && operand < 64 ? uint64_t{1} << operand : 0;
  }

  bool Has(Operand operand) const { return (~bits & BitOf(operand)) == 0; }

  uint64_t bits = 0;
};

// What is live before each instruction of a function, and after its last.
std::vector<OperandSet> FindLiveRegisters(std::span<const Instruction> function,
                                          std::span<const InstructionPlan> plans);

}  // namespace manyrun::vm::x86

#endif  // MANYRUN_ENGINE_VM_X86_LIVE_REGISTERS_H_
