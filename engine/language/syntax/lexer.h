// The lexer: text to tokens, with Python's rules for indentation.

#ifndef MANYRUN_ENGINE_LANGUAGE_SYNTAX_LEXER_H_
#define MANYRUN_ENGINE_LANGUAGE_SYNTAX_LEXER_H_

#include <span>
#include <string_view>
#include <vector>

#include "engine/diagnostics/diagnostic.h"
#include "engine/language/syntax/reporter.h"

namespace manyrun::language {

enum class TokenKind {
  kName,
  kSymbol,  // A keyword, an operator or punctuation.
  kNumber,
  kString,  // With its prefix and quotes.
  kNewline,
  kIndent,
  kDedent,
  kEnd,
  kError,  // Already reported.
};

struct Token {
  TokenKind kind = TokenKind::kEnd;
  SourceSpan span;
  std::string_view text;  // Points into the source.
  double number = 0;
};

std::span<const std::string_view> Keywords();

// `text` comes from DecodeSource. The last token is kEnd.
std::vector<Token> Tokenize(std::string_view text, Reporter& reporter, int file = 0);

// For an expression within a string, which starts at `start` and has no lines or indentation.
std::vector<Token> TokenizeExpression(std::string_view text, SourceSpan start, Reporter& reporter);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_SYNTAX_LEXER_H_
