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
  // Even its slow path looks at no other registers, as the collector or another function would.
  bool sees_only_operands = false;
  bool is_field_inline = false;  // Any record that it may read or set is all in one cell.
  // It gets or sets the item at the counter of a tight loop over a rising range, in a list that the
  // loop neither replaces nor shortens.
  bool is_indexed_by_counter = false;
  bool has_fixed_arguments = false;  // It draws, and its site is always given the same arguments.
};

inline bool IsTight(const Loop& loop) { return loop.is_innermost && !loop.may_suspend; }

std::vector<InstructionPlan> PlanInstructions(const ProgramImage& image);

}  // namespace manyrun::vm::x86

#endif  // MANYRUN_ENGINE_VM_X86_INSTRUCTION_PLAN_H_
