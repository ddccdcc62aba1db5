// Turns a checked syntax tree into the IR.
//
// Lowering says what each construct means, in the plainest way: every variable is loaded and
// stored, every tuple is built, and every call is made. Making that quick is left to the passes.

#ifndef MANYRUN_ENGINE_LANGUAGE_LOWERING_LOWERING_H_
#define MANYRUN_ENGINE_LANGUAGE_LOWERING_LOWERING_H_

#include <optional>
#include <span>

#include "engine/bytecode/program.h"
#include "engine/language/analysis/model_features.h"
#include "engine/language/ir/module.h"
#include "engine/language/syntax/reporter.h"
#include "engine/language/syntax/syntax.h"
#include "engine/language/types/types.h"

namespace manyrun::language {

// `functions` is from OrderByCalls, and `program` has what the analyses found. Reports a model that
// is too large, and then gives nothing.
std::optional<ir::Module> Lower(const SyntaxTree& tree, const TypeTable& types,
                                const Features& features, std::span<Definition* const> functions,
                                Program program, Reporter& reporter);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_LOWERING_LOWERING_H_
