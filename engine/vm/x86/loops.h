#ifndef MANYRUN_ENGINE_VM_X86_LOOPS_H_
#define MANYRUN_ENGINE_VM_X86_LOOPS_H_

#include <cstdint>
#include <span>

#include "absl/container/flat_hash_map.h"
#include "engine/bytecode/program.h"
#include "engine/vm/x86/instruction_plan.h"

namespace manyrun::vm::x86 {

struct Loop {
  int32_t first;
  int32_t last;
  bool is_tight;  // It holds no other loop, and nothing that suspends it.
};

// The loops of a function, by their first instruction.
struct Loops {
  explicit Loops(std::span<const Instruction> code);

  absl::flat_hash_map<int32_t, Loop> whiles;
  absl::flat_hash_map<int32_t, Loop> fors;
};

}  // namespace manyrun::vm::x86

#endif  // MANYRUN_ENGINE_VM_X86_LOOPS_H_
