// The instructions that record what a `wait_until` or `where=` reads, so that it is evaluated again
// when any of that changes. The compiler puts one before each instruction whose row in the opcode
// table says that it reads something.

#ifndef MANYRUN_ENGINE_VM_EXECUTE_WATCH_INSTRUCTIONS_H_
#define MANYRUN_ENGINE_VM_EXECUTE_WATCH_INSTRUCTIONS_H_

#include "engine/vm/execute/cursor.h"
#include "engine/vm/runtime/runtime.h"

namespace manyrun::vm {

// These put vm.watcher, which must not be 0, on a global or on what an instruction will read.
// `input` is as in Read.
void WatchStatic(Runtime& vm, Operand global);
void WatchOperands(Runtime& vm, Opcode reader, Value a, Value b, int input);

namespace instructions {

MANYRUN_INSTRUCTION(WatchGlobal) {
  if (vm.watcher != 0) WatchStatic(vm, at->to);
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(Watch) {
  if (vm.watcher != 0) {
    WatchOperands(vm, static_cast<Opcode>(at->c), at.In(at->a), at.In(at->b), at->d - 1);
  }
  return Flow::kNext;
}

MANYRUN_INSTRUCTION(Note) {
  vm.notes.values[at->b] = at.In(at->a);
  vm.notes.filled |= uint64_t{1} << at->b;
  return Flow::kNext;
}

}  // namespace instructions
}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_EXECUTE_WATCH_INSTRUCTIONS_H_
