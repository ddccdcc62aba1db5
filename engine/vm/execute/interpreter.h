#ifndef MANYRUN_ENGINE_VM_EXECUTE_INTERPRETER_H_
#define MANYRUN_ENGINE_VM_EXECUTE_INTERPRETER_H_

#include <span>

#include "engine/bytecode/program.h"
#include "engine/process/process.h"

namespace manyrun::vm {

class Runtime;

// Sets the `code` of each instruction to the interpreter's for its opcode.
void LinkToInterpreter(std::span<Instruction> code);

// Runs `first`, and whatever follows it, until vm.exit is set.
void Interpret(Runtime& vm, Process& first);

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_EXECUTE_INTERPRETER_H_
