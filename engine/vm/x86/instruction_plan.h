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

}  // namespace manyrun::vm::x86

#endif  // MANYRUN_ENGINE_VM_X86_INSTRUCTION_PLAN_H_
