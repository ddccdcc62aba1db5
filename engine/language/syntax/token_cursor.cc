#include "engine/language/syntax/token_cursor.h"

#include <algorithm>
#include <optional>
#include <string>

#include "engine/diagnostics/suggest.h"
#include "engine/language/syntax/hints.h"

namespace manyrun::language {
namespace {

std::string Describe(const Token& token) {
  switch (token.kind) {
    case TokenKind::kNumber:
      return "a number";
    case TokenKind::kString:
      return "a string";
    case TokenKind::kName:
    case TokenKind::kSymbol:
      return Quote(token.text);
    case TokenKind::kNewline:
      return "the end of the line";
    default:
      return "nothing";
  }
}

std::optional<std::string> KeywordMeantBy(const Token& token) {
  constexpr std::pair<std::string_view, std::string_view> kForeign[] = {
      {"elseif", "elif"}, {"catch", "except"}, {"function", "def"}, {"func", "def"},
      {"process", "def"}, {"foreach", "for"},  {"fi", "if"}};
  if (token.kind != TokenKind::kName) return std::nullopt;
  for (const auto& [foreign, keyword] : kForeign) {
    if (token.text == foreign) return std::string(keyword);
  }
  std::vector<std::string> keywords;
  for (const std::string_view keyword : Keywords()) {
    if (HintForSymbol(keyword).empty()) keywords.emplace_back(keyword);
  }
  return NearestName(token.text, keywords);
}

}  // namespace

const Token& TokenCursor::Peek(size_t ahead) const {
  return failed_ ? tokens_.back() : tokens_[std::min(position_ + ahead, tokens_.size() - 1)];
}

const Token& TokenCursor::Next() {
  const Token& token = Peek();
  if (token.kind != TokenKind::kEnd) ++position_;
  return token;
}

bool TokenCursor::At(std::string_view symbol, size_t ahead) const {
  const Token& token = Peek(ahead);
  return token.kind == TokenKind::kSymbol && token.text == symbol;
}

bool TokenCursor::AtStartOfLine() const {
  const TokenKind last = position_ == 0 ? TokenKind::kNewline : tokens_[position_ - 1].kind;
  return last == TokenKind::kNewline || last == TokenKind::kDedent;
}

bool TokenCursor::Accept(TokenKind kind) {
  if (!At(kind)) return false;
  Next();
  return true;
}

bool TokenCursor::Accept(std::string_view symbol) {
  return At(symbol) && Accept(TokenKind::kSymbol);
}

void TokenCursor::Expect(std::string_view symbol) {
  if (!Accept(symbol)) FailExpecting(Quote(symbol));
}

SourceSpan TokenCursor::Since(SourceSpan start) const {
  return position_ == 0 ? start : Cover(start, tokens_[position_ - 1].span);
}

void TokenCursor::Fail(SourceSpan span, std::string_view message, std::string_view hint) {
  if (!std::exchange(failed_, true)) reporter_.Error(span, message, hint);
}

void TokenCursor::FailExpecting(std::string_view expected, std::string_view hint) {
  const Token& found = Peek();
  if (failed_ || found.kind == TokenKind::kError) return Abandon();
  if (found.kind == TokenKind::kSymbol && !HintForSymbol(found.text).empty()) {
    return Fail(found.span, Text("models have no ", Quote(found.text)), HintForSymbol(found.text));
  }
  // A misspelt keyword is read as a name, so parsing fails just after it: `whlie x`, `esle:`.
  const bool near_start = position_ == statement_ + 1 ||
                          (position_ == statement_ + 2 && tokens_[statement_ + 1].text == ":");
  if ((near_start && FailIfMisspeltKeyword(tokens_[statement_])) || FailIfMisspeltKeyword(found))
    return;
  if (const Token& first = tokens_[statement_]; first.text == "match" && (near_start || At(":")))
    return Fail(first.span, "models have no `match`", "write `if` and `elif`");
  if (At("=")) hint = "to compare, write `==`";
  Fail(found.span, Text("expected ", expected, ", but found ", Describe(found)), hint);
}

bool TokenCursor::FailIfMisspeltKeyword(const Token& token) {
  const std::optional<std::string> keyword = KeywordMeantBy(token);
  if (!keyword) return false;
  Fail(token.span, Text(Quote(token.text), " is not a keyword"),
       Text("did you mean ", Quote(*keyword), "?"));
  return true;
}

}  // namespace manyrun::language
