// Puts quicker instructions in place of some that the compiler wrote. Each keeps its place and its
// operands, and does just what the original would.

#ifndef MANYRUN_ENGINE_VM_RUNTIME_QUICK_FORMS_H_
#define MANYRUN_ENGINE_VM_RUNTIME_QUICK_FORMS_H_

#include <span>
#include <vector>

#include "engine/bytecode/program.h"

namespace manyrun::vm {

// By static.
std::vector<bool> FindGlobalsThatFunctionsSet(const Program& program);

// Most calls leave their options alone, and need not read and check them each time; and some delays
// can be done more quickly for what stands around them. `code` is a copy of the program's.
void UseQuickForms(const Program& program, std::span<Instruction> code);

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_RUNTIME_QUICK_FORMS_H_
