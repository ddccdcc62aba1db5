#ifndef MANYRUN_ENGINE_LANGUAGE_SYNTAX_TOKEN_CURSOR_H_
#define MANYRUN_ENGINE_LANGUAGE_SYNTAX_TOKEN_CURSOR_H_

#include <string_view>
#include <utility>
#include <vector>

#include "engine/language/syntax/lexer.h"
#include "engine/language/syntax/reporter.h"

namespace manyrun::language {

// The parser's place among the tokens. After a syntax error it shows only kEnd, so that parsing
// unwinds with no more errors, until Recover.
class TokenCursor {
 public:
  TokenCursor(std::vector<Token> tokens, Reporter& reporter)
      : tokens_(std::move(tokens)), reporter_(reporter) {}

  const Token& Peek(size_t ahead = 0) const;
  const Token& Next();
  bool At(TokenKind kind) const { return Peek().kind == kind; }
  bool At(std::string_view symbol, size_t ahead = 0) const;
  bool AtStartOfLine() const;  // Just after a kNewline or kDedent.
  bool Accept(TokenKind kind);
  bool Accept(std::string_view symbol);
  void Expect(std::string_view symbol);

  // From `start` to the last token taken.
  SourceSpan Since(SourceSpan start) const;

  void Fail(SourceSpan span, std::string_view message, std::string_view hint = "");

  // Fails at the next token, with the likeliest reason why it is not what is `expected`.
  void FailExpecting(std::string_view expected, std::string_view hint = "");

  bool FailIfMisspeltKeyword(const Token& token);

  // Fails without a message, because the error has been reported already.
  void Abandon() { failed_ = true; }

  bool failed() const { return failed_; }
  void Recover() { failed_ = false; }

  // Notes that a statement starts here.
  void StartStatement() { statement_ = position_; }

  size_t position() const { return position_; }
  const Token& token(size_t position) const { return tokens_[position]; }
  Reporter& reporter() { return reporter_; }

 private:
  std::vector<Token> tokens_;
  Reporter& reporter_;
  size_t position_ = 0;
  size_t statement_ = 0;
  bool failed_ = false;
};

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_SYNTAX_TOKEN_CURSOR_H_
