// Peephole specialisation and fusion of the calls that a simulation makes most often.

#ifndef MANYRUN_ENGINE_LANGUAGE_CODEGEN_PEEPHOLE_H_
#define MANYRUN_ENGINE_LANGUAGE_CODEGEN_PEEPHOLE_H_

#include "engine/bytecode/program.h"

namespace manyrun::codegen {

// Sets InstructionInfo::specialized. Most calls leave their options alone, and need not read and
// check them each time; and a delay can share its event with the release that follows it.
void SpecializeCalls(Program& program);

}  // namespace manyrun::codegen

#endif  // MANYRUN_ENGINE_LANGUAGE_CODEGEN_PEEPHOLE_H_
