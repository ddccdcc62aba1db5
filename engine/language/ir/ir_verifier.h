// Checks the rules of the IR, so that a bug in a pass is found where it happens.

#ifndef MANYRUN_ENGINE_LANGUAGE_IR_IR_VERIFIER_H_
#define MANYRUN_ENGINE_LANGUAGE_IR_IR_VERIFIER_H_

#include "engine/language/ir/module.h"

namespace manyrun::ir {

// Throws InternalError unless every graph is well formed: its blocks end and nest as graph.h says,
// each value's definition dominates its uses, and operands fit their opcodes in number and type.
void Verify(const Module& module);

}  // namespace manyrun::ir

#endif  // MANYRUN_ENGINE_LANGUAGE_IR_IR_VERIFIER_H_
