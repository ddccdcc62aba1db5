// What comes before the colon of a `def` or `class`.

#ifndef MANYRUN_ENGINE_LANGUAGE_SYNTAX_HEADER_PARSER_H_
#define MANYRUN_ENGINE_LANGUAGE_SYNTAX_HEADER_PARSER_H_

#include <span>

#include "engine/language/syntax/syntax.h"
#include "engine/language/syntax/token_cursor.h"

namespace manyrun::language {

// Parses the decorators, the name, and the parameters or bases. The body is left empty.
Definition ParseHeader(TokenCursor& cursor, SyntaxTree& tree);

// Fails if there are too many, if a name is repeated, or if one lacks a default that it needs.
void CheckParameters(std::span<const Field> parameters, SourceSpan owner, TokenCursor& cursor);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_SYNTAX_HEADER_PARSER_H_
