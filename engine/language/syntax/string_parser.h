#ifndef MANYRUN_ENGINE_LANGUAGE_SYNTAX_STRING_PARSER_H_
#define MANYRUN_ENGINE_LANGUAGE_SYNTAX_STRING_PARSER_H_

#include "engine/language/syntax/syntax.h"
#include "engine/language/syntax/token_cursor.h"

namespace manyrun::language {

// Parses the adjacent strings and f-strings at the cursor into one kString. `depth` is that of the
// expression around it.
Expr* ParseString(TokenCursor& cursor, SyntaxTree& tree, int depth);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_SYNTAX_STRING_PARSER_H_
