// The arguments of an edge or a call are all passed at once, but instructions run one at a time.

#ifndef MANYRUN_ENGINE_LANGUAGE_CODEGEN_PARALLEL_MOVES_H_
#define MANYRUN_ENGINE_LANGUAGE_CODEGEN_PARALLEL_MOVES_H_

#include <span>
#include <vector>

#include "engine/bytecode/program.h"

namespace manyrun::codegen {

struct Move {
  Operand to;
  Operand from;
};

// Orders moves to distinct registers so that none overwrites what a later one reads. A cycle, as in
// a swap, goes through the register `scratch`. No move may be from a register to itself.
std::vector<Move> Sequentialize(std::span<const Move> moves, Operand scratch);

}  // namespace manyrun::codegen

#endif  // MANYRUN_ENGINE_LANGUAGE_CODEGEN_PARALLEL_MOVES_H_
