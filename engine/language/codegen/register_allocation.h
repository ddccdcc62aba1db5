// Gives each value a register, by linear scan.
//
// The VM has as many registers as a function asks for, so nothing is ever spilled. But they are
// part of each process's record, and fewer of them mean fewer cache misses. So each value takes the
// lowest register that is free for its whole life.

#ifndef MANYRUN_ENGINE_LANGUAGE_CODEGEN_REGISTER_ALLOCATION_H_
#define MANYRUN_ENGINE_LANGUAGE_CODEGEN_REGISTER_ALLOCATION_H_

#include <cstdint>
#include <vector>

#include "engine/bytecode/program.h"
#include "engine/language/ir/module.h"

namespace manyrun::codegen {

struct Allocation {
  // By value. A load of a global may have the global itself. The function's parameters have its
  // first registers.
  std::vector<Operand> of_value;
  std::vector<Operand> of_variable;
  // By node: the registers from here up hold nothing that is needed after the node, its own result
  // aside.
  std::vector<Operand> first_free;
  int32_t register_count = 0;
};

// With `keeps_parameters`, nothing else is ever put in the parameters' registers.
Allocation AllocateRegisters(const ir::Module& module, const ir::Graph& graph,
                             bool keeps_parameters, bool coalesces);

}  // namespace manyrun::codegen

#endif  // MANYRUN_ENGINE_LANGUAGE_CODEGEN_REGISTER_ALLOCATION_H_
