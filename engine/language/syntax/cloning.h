// Copies a function whose names have been resolved, so that each copy can take its own types.

#ifndef MANYRUN_ENGINE_LANGUAGE_SYNTAX_CLONING_H_
#define MANYRUN_ENGINE_LANGUAGE_SYNTAX_CLONING_H_

#include <optional>
#include <span>

#include "engine/language/syntax/syntax.h"

namespace manyrun::language {

// The copy has variables of its own. In place of the pattern's captures it uses `captured`. Any
// place in the standard library becomes `caller`, so that errors point at the model.
Definition& CloneFunction(SyntaxTree& tree, const Definition& pattern,
                          std::span<Symbol* const> captured, SourceSpan caller);

// For an expression that has no variables of its own.
Expr* CloneExpr(SyntaxTree& tree, const Expr& expr, SourceSpan caller);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_SYNTAX_CLONING_H_
