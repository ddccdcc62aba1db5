// Checks the finished bytecode.

#ifndef MANYRUN_ENGINE_BYTECODE_VERIFIER_H_
#define MANYRUN_ENGINE_BYTECODE_VERIFIER_H_

#include "engine/bytecode/program.h"

namespace manyrun::language {

// The interpreter and the translator follow operands without checking them. This throws an
// InternalError unless every jump and handler stays in its function, every register in its frame
// and every index in its table, and each loop has its start. It does not check types. Takes linear
// time.
void Verify(const Program& program);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_BYTECODE_VERIFIER_H_
