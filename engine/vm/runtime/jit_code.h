// What machine code shares with the rest of the VM. See vm/jit.h.

#ifndef MANYRUN_ENGINE_VM_RUNTIME_JIT_CODE_H_
#define MANYRUN_ENGINE_VM_RUNTIME_JIT_CODE_H_

#include <cstddef>
#include <cstdint>
#include <memory>

#include "engine/bytecode/program.h"
#include "engine/process/process.h"
#include "engine/process/value.h"

namespace manyrun::vm {

class Runtime;

struct JitCode {
  std::shared_ptr<const std::byte> memory;
  void (*enter)(Runtime* vm, Process* first);
  Instruction leave;  // Its `code` returns from `enter`.
};

// The part of a Runtime that is there for machine code.
struct JitContext {
  Value* statics;
  const uint8_t* static_watchers;
  void* draw_sites;
  bool is_tracing;
};

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_RUNTIME_JIT_CODE_H_
