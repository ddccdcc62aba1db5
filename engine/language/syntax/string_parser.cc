#include "engine/language/syntax/string_parser.h"

#include <algorithm>
#include <charconv>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "engine/bytecode/compile_limits.h"
#include "engine/language/syntax/expression_parser.h"
#include "engine/language/syntax/unicode.h"

namespace manyrun::language {
namespace {

// Whether `spec` is [[fill]align][sign][0][width][,][.precision][type], within the limits.
bool IsNumberFormat(std::string_view spec) {
  const auto accept = [&spec](std::string_view choices, size_t at = 0) {
    const bool found = at < spec.size() && choices.find(spec[at]) != choices.npos;
    if (found) spec.remove_prefix(at + 1);
    return found;
  };
  const auto accept_size = [&spec] {
    unsigned size = 0;
    const auto [end, error] = std::from_chars(spec.data(), spec.data() + spec.size(), size);
    if (error != std::errc() || size > kMaxFormatWidth) return false;
    spec.remove_prefix(end - spec.data());
    return true;
  };
  if (!accept("<>^=", 1)) accept("<>^=");
  accept("+- ");
  accept_size();
  accept(",_");
  const bool has_precision = accept(".");
  if (has_precision && !accept_size()) return false;
  accept(has_precision ? "eEfFgG%" : "deEfFgG%");
  return spec.empty();
}

// The length of the expression that an f-string's field starts with.
size_t ExpressionLength(std::string_view field) {
  int brackets = 0;
  for (size_t i = 0; i < field.size(); ++i) {
    const char c = field[i];
    if (c == '"' || c == '\'') {
      i = std::min(field.find(c, i + 1), field.size());
    } else if (c == '(' || c == '[' || c == '{') {
      ++brackets;
    } else if (brackets > 0) {
      brackets -= c == ')' || c == ']' || c == '}';
    } else if (std::string_view("=!<>").find(c) != field.npos &&
               field.substr(i + 1).starts_with('=')) {
      ++i;
    } else if (c == '}' || c == ':' || c == '=' || c == '!') {
      return i;
    }
  }
  return field.size();
}

class StringParser {
 public:
  StringParser(TokenCursor& cursor, SyntaxTree& tree, int depth)
      : cursor_(cursor), tree_(tree), depth_(depth) {}

  Expr* Run() {
    const SourceSpan start = cursor_.Peek().span;
    while (cursor_.At(TokenKind::kString)) Literal(cursor_.Next());
    Expr* string = tree_.NewExpr(ExprKind::kString, cursor_.Since(start), std::move(values_));
    string->format = &tree_.formats.emplace_back(std::move(format_));
    return string;
  }

 private:
  std::string& piece() { return format_.pieces.back(); }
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

  void Literal(const Token& token) {
    rest_ = token.text;
    place_ = {token.span.line, token.span.column, 1};
    const std::string prefix = absl::AsciiStrToLower(std::string(Take(rest_.find_first_of("\"'"))));
    const auto has = [&](char letter) { return prefix.find(letter) != prefix.npos; };
    if (has('b')) return cursor_.Fail(token.span, "models have no bytes", "remove the `b`");
    const bool triple = rest_.size() >= 6 && rest_[1] == rest_[0] && rest_[2] == rest_[0];
    rest_.remove_suffix(Take(triple ? 3 : 1).size());
    while (!rest_.empty() && !cursor_.failed()) {
      if (!has('r') && Accept("\\")) {
        Escape();
      } else if (!has('f') || (rest_[0] != '{' && rest_[0] != '}')) {
        piece() += Take(1);
      } else if (rest_.starts_with("{{") || rest_.starts_with("}}")) {
        piece() += Take(2)[0];
      } else if (Accept("{")) {
        Field();
      } else {
        Fail("this `}` closes nothing", "write `}}` for a brace");
      }
    }
  }

  void Escape() {
    constexpr std::string_view kLetters = "\\'\"abfnrtv";
    constexpr std::string_view kMeanings = "\\'\"\a\b\f\n\r\t\v";
    if (Accept("\n") || rest_.empty()) return;
    if (const size_t found = kLetters.find(rest_[0]); found != kLetters.npos) {
      Take(1);
      piece() += kMeanings[found];
    } else if (Accept("x")) {
      CodeEscape(2, 16);
    } else if (Accept("u")) {
      CodeEscape(4, 16);
    } else if (Accept("U")) {
      CodeEscape(8, 16);
    } else if (const size_t digits = rest_.substr(0, 3).find_first_not_of("01234567"); digits > 0) {
      CodeEscape(std::min({digits, rest_.size(), size_t{3}}), 8);
    } else if (rest_.starts_with("N{")) {
      Fail("models have no `\\N{...}`", "type the character itself");
    } else {
      piece() += '\\';
    }
  }

  void CodeEscape(size_t length, int base) {
    const std::string_view digits = rest_.substr(0, length);
    unsigned code = 0;
    const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), code, base).ptr;
    const bool is_surrogate = code >= 0xD800 && code < 0xE000;
    if (end - digits.data() != static_cast<ptrdiff_t>(length) || code > 0x10FFFF || is_surrogate) {
      return Fail("this escape is not the code of a character", "write `\\\\` for a backslash");
    }
    Take(length);
    AppendCodePoint(static_cast<int>(code), piece());
  }

  void Field() {
    const SourceSpan start = place_;
    const std::string_view text = Take(ExpressionLength(rest_));
    if (rest_.empty())
      return cursor_.Fail(start, "this `{` is never closed", "write `{{` for a brace");
    TokenCursor inner(TokenizeExpression(text, start, cursor_.reporter()), cursor_.reporter());
    values_.push_back(ExpressionParser(inner, tree_, depth_).ExpressionOrTuple());
    if (!inner.At(TokenKind::kEnd)) inner.FailExpecting("`}`");
    if (inner.failed()) return cursor_.Abandon();
    if (tree_.expressions.size() > kMaxTokens) {
      return Fail(Text("the model has more than ", kMaxTokens, " words and symbols"));
    }
    if (Accept("=")) piece() += Text(text, "=", Take(rest_.find_first_not_of(' ')));
    const bool is_converted = Accept("!r") || Accept("!s");
    std::string_view spec;
    if (!is_converted && Accept(":")) {
      spec = rest_.substr(0, rest_.find('}'));
      if (spec.find('{') != spec.npos || !IsNumberFormat(spec)) {
        return Fail(
            "this is not a format for a number",
            Text("write one like `.2f`, `8.1%`, `,d` or `>6`, at most ", kMaxFormatWidth, " wide"));
      }
      Take(spec.size());
    }
    if (!Accept("}")) return Fail("expected `}`");
    format_.specs.emplace_back(spec);
    format_.pieces.emplace_back();
  }

  TokenCursor& cursor_;
  SyntaxTree& tree_;
  const int depth_;
  Format format_{.pieces = {""}};
  std::vector<Expr*> values_;
  std::string_view rest_;  // What is left of the current literal.
  SourceSpan place_;
};

}  // namespace

Expr* ParseString(TokenCursor& cursor, SyntaxTree& tree, int depth) {
  return StringParser(cursor, tree, depth).Run();
}

}  // namespace manyrun::language
