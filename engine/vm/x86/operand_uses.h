// Looks ahead at how operands will be used. This guides the cache, and cannot make code wrong.

#ifndef MANYRUN_ENGINE_VM_X86_OPERAND_USES_H_
#define MANYRUN_ENGINE_VM_X86_OPERAND_USES_H_

#include <span>
#include <vector>

#include "engine/bytecode/program.h"
#include "engine/vm/x86/register_cache.h"

namespace manyrun::vm::x86 {

// What a round of a loop reads before it writes, the most worth keeping first. `plans` are
// the loop's in a version that checks no bounds, and otherwise empty.
std::vector<Content> WantedAtHead(std::span<const Instruction> loop,
                                  std::span<const InstructionPlan> plans, OperandSet live_at_head);

// View::kNumber or View::kBits: whichever suits the first use of the operand in this code.
View ViewWantedBy(std::span<const Instruction> code, Operand operand);

}  // namespace manyrun::vm::x86

#endif  // MANYRUN_ENGINE_VM_X86_OPERAND_USES_H_
