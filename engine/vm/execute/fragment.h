// Runs lambdas and the arguments of print. These change nothing and cannot pause, so they can run
// in the middle of another instruction, or of another process's turn.

#ifndef MANYRUN_ENGINE_VM_EXECUTE_FRAGMENT_H_
#define MANYRUN_ENGINE_VM_EXECUTE_FRAGMENT_H_

#include <cstdint>

#include "engine/bytecode/program.h"
#include "engine/process/process.h"
#include "engine/process/value.h"
#include "engine/vm/runtime/runtime.h"

namespace manyrun::vm {

// Unless `watcher` is 0, it is put on everything that the fragment reads. Throws LocatedError or
// Cancelled.
Value RunFragment(Runtime& vm, Process& process, Value* frame, const Instruction* entry,
                  uint8_t watcher);

// Writes a print to the trace. A replication must go the same way with a trace as without, so an
// error in the arguments is printed in their place, and their work is not counted.
void RunPrint(Runtime& vm, Process& process, Value* frame, const Instruction* print);

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_EXECUTE_FRAGMENT_H_
