// The parser: tokens to a syntax tree, by recursive descent.

#ifndef MANYRUN_ENGINE_LANGUAGE_SYNTAX_PARSER_H_
#define MANYRUN_ENGINE_LANGUAGE_SYNTAX_PARSER_H_

#include <vector>

#include "engine/language/syntax/lexer.h"
#include "engine/language/syntax/reporter.h"
#include "engine/language/syntax/syntax.h"

namespace manyrun::language {

// The statements of one file, whose nodes are added to `tree`. A statement with a syntax error is
// reported and left out, and its names become doubtful.
Block Parse(std::vector<Token> tokens, SyntaxTree& tree, Reporter& reporter);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_SYNTAX_PARSER_H_
