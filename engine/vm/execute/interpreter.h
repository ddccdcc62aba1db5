#ifndef MANYRUN_ENGINE_VM_EXECUTE_INTERPRETER_H_
#define MANYRUN_ENGINE_VM_EXECUTE_INTERPRETER_H_

#include <span>

#include "engine/bytecode/program.h"
#include "engine/process/process.h"

namespace manyrun::vm {

class Runtime;

// Points the `code` of each instruction at the interpreter's handler for its opcode. If it
// `is_profiled`, each goes by way of Runtime::profiler, which must then be set.
void LinkToInterpreter(std::span<Instruction> code, bool is_profiled = false);

// Runs `first`, and then further events and their processes, until vm.exit is set.
void Interpret(Runtime& vm, Process& first);

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_EXECUTE_INTERPRETER_H_
