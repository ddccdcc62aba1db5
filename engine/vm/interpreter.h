#ifndef MANYRUN_ENGINE_VM_INTERPRETER_H_
#define MANYRUN_ENGINE_VM_INTERPRETER_H_

#include <span>

#include "engine/language/program.h"
#include "engine/process/process.h"
#include "engine/vm/runtime.h"

namespace manyrun::vm {

struct Exit {
  enum Reason { kSliceUsedUp, kEngineStopped, kScriptEnded };

  Reason reason;
  Process* unfinished = nullptr;  // The process that was running, if any. Pass it back in.
};

// Sets the `code` of each instruction, from its opcode.
void Link(std::span<Instruction> code);

// Carries on with `process`, which may be null, and then takes events and runs their processes. A
// script is run alone. Throws Failure, Cancelled, or a ModelError that concerns World::current.
Exit Interpret(Runtime& vm, Process* process);

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_INTERPRETER_H_
