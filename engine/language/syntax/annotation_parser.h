// Annotations, which are expressions that stand for types.

#ifndef MANYRUN_ENGINE_LANGUAGE_SYNTAX_ANNOTATION_PARSER_H_
#define MANYRUN_ENGINE_LANGUAGE_SYNTAX_ANNOTATION_PARSER_H_

#include "engine/language/syntax/syntax.h"
#include "engine/language/syntax/token_cursor.h"

namespace manyrun::language {

// At any depth, `A | B` becomes a kOr, `...` a kNone, `Annotated[A, x]` just `A`, and a string the
// expression within it, unless it is in `Literal[...]`.
Expr* ParseAnnotation(TokenCursor& cursor, SyntaxTree& tree);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_SYNTAX_ANNOTATION_PARSER_H_
