// Turns the IR into bytecode: chooses a register for each value, and lays the blocks out.

#ifndef MANYRUN_ENGINE_LANGUAGE_CODEGEN_CODEGEN_H_
#define MANYRUN_ENGINE_LANGUAGE_CODEGEN_CODEGEN_H_

#include "engine/bytecode/program.h"
#include "engine/language/ir/module.h"
#include "engine/language/passes/pass_set.h"

namespace manyrun::codegen {

Program Generate(ir::Module module, PassSet passes);

}  // namespace manyrun::codegen

#endif  // MANYRUN_ENGINE_LANGUAGE_CODEGEN_CODEGEN_H_
