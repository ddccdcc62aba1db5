// What the translator needs to know of each instruction beforehand.

#ifndef MANYRUN_ENGINE_VM_X86_INSTRUCTION_PLAN_H_
#define MANYRUN_ENGINE_VM_X86_INSTRUCTION_PLAN_H_

#include <vector>

#include "engine/bytecode/program.h"
#include "engine/vm/runtime/program_image.h"

namespace manyrun::vm::x86 {

struct InstructionPlan {
  bool is_inline = false;  // Machine code does the usual case itself. Else it calls the stub.
  bool is_entry = false;   // A stub may send control here, from other than the instruction before.
};

std::vector<InstructionPlan> PlanInstructions(const ProgramImage& image);

// Whether other code may run before the next instruction does.
constexpr bool Suspends(Opcode opcode) { return MayBlock(opcode) || opcode == Opcode::kCall; }

// A ForRange or ForList that ends its loop's body. Those of `zip` may jump forwards instead.
inline bool ClosesFor(const Instruction& instruction) {
  return (instruction.opcode == Opcode::kForRange || instruction.opcode == Opcode::kForList) &&
         instruction.to <= 0;
}

}  // namespace manyrun::vm::x86

#endif  // MANYRUN_ENGINE_VM_X86_INSTRUCTION_PLAN_H_
