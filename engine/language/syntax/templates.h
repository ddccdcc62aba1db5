// Python's older ways to format a string, turned into f-strings. Each fails if no f-string would
// mean the same.

#ifndef MANYRUN_ENGINE_LANGUAGE_SYNTAX_TEMPLATES_H_
#define MANYRUN_ENGINE_LANGUAGE_SYNTAX_TEMPLATES_H_

#include "engine/language/syntax/syntax.h"
#include "engine/language/syntax/token_cursor.h"

namespace manyrun::language {

// For `"literal" % arguments`, which `span` covers.
Expr* ExpandPercent(const Expr& literal, Expr& arguments, SourceSpan span, TokenCursor& cursor,
                    SyntaxTree& tree);

// Whether `call` is `"literal".format(...)`.
bool FormatsLiteral(const Expr& call);
Expr* ExpandFormat(const Expr& call, TokenCursor& cursor, SyntaxTree& tree);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_SYNTAX_TEMPLATES_H_
