#ifndef MANYRUN_ENGINE_BYTECODE_DISASSEMBLER_H_
#define MANYRUN_ENGINE_BYTECODE_DISASSEMBLER_H_

#include <cstdint>
#include <string>

#include "engine/bytecode/program.h"

namespace manyrun {

// A listing of each function, with a line for each instruction, such as `2  Add r0 r1 0.5`.
// Registers are r0, globals g0, jumps ->7, and other integers #3. Positions count from the
// function's start.
std::string Disassemble(const Program& program);

// The parts of a listing, which that of the IR shares. `letter` is from a signature.
std::string OperandText(const Program& program, Operand operand);
std::string IntegerText(const Program& program, char letter, int32_t integer);
std::string FunctionTitle(const Program& program, int32_t index);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_BYTECODE_DISASSEMBLER_H_
