// What an instruction gives when its operands are constants.

#ifndef MANYRUN_ENGINE_LANGUAGE_PASSES_CONSTANT_FOLDING_H_
#define MANYRUN_ENGINE_LANGUAGE_PASSES_CONSTANT_FOLDING_H_

#include <optional>
#include <span>

#include "engine/bytecode/opcode.h"
#include "engine/language/ir/graph.h"
#include "engine/language/ir/module.h"

namespace manyrun::ir {

// The result of simple arithmetic. Anything that could fail, or that gives NaN, is left to the VM.
std::optional<ValueId> FoldInstruction(Module& module, Opcode opcode,
                                       std::span<const ValueId> operands);

// Which edge a branch takes.
std::optional<int> FoldBranch(const Module& module, Opcode opcode,
                              std::span<const ValueId> operands);

}  // namespace manyrun::ir

#endif  // MANYRUN_ENGINE_LANGUAGE_PASSES_CONSTANT_FOLDING_H_
