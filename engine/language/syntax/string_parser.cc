#include "engine/language/syntax/string_parser.h"

#include <algorithm>
#include <charconv>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "engine/bytecode/compile_limits.h"
#include "engine/language/syntax/expression_parser.h"
#include "engine/language/syntax/string_builder.h"
#include "engine/language/syntax/string_extent.h"
#include "engine/language/syntax/unicode.h"

namespace manyrun::language {
namespace {

class StringParser {
 public:
  StringParser(TokenCursor& cursor, SyntaxTree& tree, int depth)
      : cursor_(cursor), tree_(tree), depth_(depth) {}

  Expr* Run() {
    const SourceSpan start = cursor_.Peek().span;
    StringBuilder string(cursor_, tree_);
    while (cursor_.At(TokenKind::kString)) Literal(cursor_.Next(), string);
    return string.Finish(cursor_.Since(start));
  }

 private:
  void Fail(std::string_view message, std::string_view hint = "") {
    cursor_.Fail(place_, message, hint);
  }

  std::string_view Take(size_t bytes) {
    const std::string_view taken = rest_.substr(0, bytes);
    AdvanceOver(taken, place_);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  bool Accept(std::string_view text) {
    return rest_.starts_with(text) && !Take(text.size()).empty();
  }

  void Literal(const Token& token, StringBuilder& string) {
    rest_ = token.text;
    place_ = token.span;
    place_.length = 1;
    const std::string prefix = absl::AsciiStrToLower(std::string(Take(rest_.find_first_of("\"'"))));
    const auto has = [&](char letter) { return prefix.find(letter) != prefix.npos; };
    if (has('b')) return cursor_.Fail(token.span, "models have no bytes", "remove the `b`");
    is_raw_ = has('r');
    rest_.remove_suffix(Take(OpeningQuote(rest_).size()).size());
    while (!rest_.empty() && !cursor_.failed()) {
      if (!has('f') || (rest_[0] != '{' && rest_[0] != '}')) {
        Character(string.piece());
      } else if (rest_.starts_with("{{") || rest_.starts_with("}}")) {
        string.piece() += Take(2)[0];
      } else if (Accept("{")) {
        Field(string, /*nesting=*/0);
      } else {
        Fail("this `}` closes nothing", "write `}}` for a brace");
      }
    }
  }

  void Character(std::string& text) {
    if (!is_raw_ && Accept("\\")) return Escape(text);
    text += Take(1);
  }

  void Escape(std::string& text) {
    constexpr std::string_view kLetters = "\\'\"abfnrtv";
    constexpr std::string_view kMeanings = "\\'\"\a\b\f\n\r\t\v";
    if (Accept("\n") || rest_.empty()) return;
    if (const size_t found = kLetters.find(rest_[0]); found != kLetters.npos) {
      Take(1);
      text += kMeanings[found];
    } else if (Accept("x")) {
      CodeEscape(2, 16, text);
    } else if (Accept("u")) {
      CodeEscape(4, 16, text);
    } else if (Accept("U")) {
      CodeEscape(8, 16, text);
    } else if (const size_t digits = rest_.substr(0, 3).find_first_not_of("01234567"); digits > 0) {
      CodeEscape(std::min({digits, rest_.size(), size_t{3}}), 8, text);
    } else if (rest_.starts_with("N{")) {
      Fail("models have no `\\N{...}`", "type the character itself");
    } else {
      text += '\\';
    }
  }

  void CodeEscape(size_t length, int base, std::string& text) {
    const std::string_view digits = rest_.substr(0, length);
    unsigned code = 0;
    const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), code, base).ptr;
    const bool is_surrogate = code >= 0xD800 && code < 0xE000;
    if (end - digits.data() != static_cast<ptrdiff_t>(length) || code > 0x10FFFF || is_surrogate) {
      return Fail("this escape is not the code of a character", "write `\\\\` for a backslash");
    }
    Take(length);
    AppendCodePoint(static_cast<int>(code), text);
  }

  // Parses what follows a `{`. `nesting` counts the specs that it lies in.
  void Field(StringBuilder& string, int nesting) {
    const SourceSpan start = place_;
    const std::string_view text = Take(FieldExpressionLength(rest_));
    if (rest_.empty())
      return cursor_.Fail(start, "this `{` is never closed", "write `{{` for a brace");
    Expr* value = Value(text, start);
    if (cursor_.failed()) return;
    const bool is_labelled = Accept("=");
    if (is_labelled) string.piece() += Text(text, "=", Take(rest_.find_first_not_of(' ')));
    Conversion conversion = Accept("!r")   ? Conversion::kRepr
                            : Accept("!s") ? Conversion::kStr
                                           : Conversion::kNone;
    if (rest_.starts_with('!')) return Fail("this is not a conversion", "write `!r` or `!s`");
    const bool has_spec = Accept(":");
    if (is_labelled && !has_spec && conversion == Conversion::kNone) conversion = Conversion::kRepr;
    const SourceSpan spec_start = place_;
    StringBuilder spec(cursor_, tree_);
    if (has_spec) Spec(spec, nesting);
    string.AddGap(value, conversion, std::move(spec), spec_start);
    if (!Accept("}")) Fail("expected `}`");
  }

  Expr* Value(std::string_view text, SourceSpan start) {
    TokenCursor inner(TokenizeExpression(text, start, cursor_.reporter()), cursor_.reporter());
    Expr* value = ExpressionParser(inner, tree_, depth_).ExpressionOrTuple();
    if (!inner.At(TokenKind::kEnd)) inner.FailExpecting("`}`");
    if (inner.failed()) cursor_.Abandon();
    if (tree_.expressions.size() > kMaxTokens) {
      Fail(Text("the model has more than ", kMaxTokens, " words and symbols"));
    }
    return value;
  }

  void Spec(StringBuilder& spec, int nesting) {
    while (!rest_.empty() && rest_[0] != '}' && !cursor_.failed()) {
      if (!Accept("{")) {
        Character(spec.piece());
      } else if (nesting < 2) {
        Field(spec, nesting + 1);
      } else {
        Fail("these formats are nested too deeply", "work out the inner one on a line before");
      }
    }
  }

  TokenCursor& cursor_;
  SyntaxTree& tree_;
  const int depth_;
  std::string_view rest_;  // What is left of the current literal.
  bool is_raw_ = false;
  SourceSpan place_;
};

}  // namespace

Expr* ParseString(TokenCursor& cursor, SyntaxTree& tree, int depth) {
  return StringParser(cursor, tree, depth).Run();
}

}  // namespace manyrun::language
