#include "engine/language/syntax/lexer.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "engine/bytecode/compile_limits.h"
#include "engine/language/syntax/hints.h"
#include "engine/language/syntax/string_extent.h"
#include "engine/language/syntax/unicode.h"

namespace manyrun::language {
namespace {

// The first kStatementKeywords can only start a statement.
constexpr std::string_view kKeywords[] = {
    "def",   "class", "while",    "try",    "except", "finally", "with",   "return", "elif",
    "break", "pass",  "continue", "global", "assert", "raise",   "import", "del",    "nonlocal",
    "if",    "else",  "for",      "in",     "is",     "and",     "or",     "not",    "lambda",
    "as",    "True",  "False",    "None",   "from",   "yield",   "async",  "await"};
constexpr int kStatementKeywords = 18;

// Longer symbols come first, so that the longest match wins.
// Some are known only so that the parser can say what to write instead.
constexpr std::string_view kSymbols[] = {
    "**=", "//=", "<<=", ">>=", "...", "**", "//", "==", "!=", "<=", ">=", "+=", "-=",
    "*=",  "/=",  "%=",  "&=",  "|=",  "^=", "->", ":=", "&&", "||", "<<", ">>", "<>",
    "(",   ")",   "[",   "]",   "{",   "}",  ",",  ":",  ";",  ".",  "=",  "+",  "-",
    "*",   "/",   "%",   "<",   ">",   "@",  "&",  "|",  "^",  "~",  "!",  "?"};

constexpr std::string_view kOpeners = "([{";
constexpr std::string_view kClosers = ")]}";

std::optional<double> ParseInteger(std::string_view digits, int base) {
  if (digits.empty()) return std::nullopt;
  long double value = 0;
  for (const char c : digits) {
    const int digit = absl::ascii_isdigit(c)   ? c - '0'
                      : absl::ascii_isalpha(c) ? c - 'a' + 10
                                               : base;
    if (digit >= base || value > 1e300) return std::nullopt;
    value = value * base + digit;
  }
  return static_cast<double>(value);
}

// Reads any of Python's real number literals.
std::optional<double> ParseNumber(std::string_view literal) {
  std::string text = absl::AsciiStrToLower(std::string(literal));
  const int base = text.starts_with("0x")   ? 16
                   : text.starts_with("0o") ? 8
                   : text.starts_with("0b") ? 2
                                            : 10;
  const auto is_digit = base == 10 ? absl::ascii_isdigit : absl::ascii_isalnum;
  for (size_t i = 1; i < text.size(); ++i) {
    if (text[i] == '_' && !(is_digit(text[i - 1]) && is_digit(text[i + 1]))) return std::nullopt;
  }
  std::erase(text, '_');
  if (base != 10) return ParseInteger(std::string_view(text).substr(2), base);
  double value = 0;
  if (!absl::SimpleAtod(text, &value)) return std::nullopt;
  const bool looks_octal = text[0] == '0' && value != 0 && text.find_first_of(".e") == text.npos;
  return looks_octal ? std::nullopt : std::optional(value);
}

class Lexer {
 public:
  Lexer(std::string_view text, SourceSpan start, bool has_lines, Reporter& reporter)
      : rest_(text), place_(start), has_lines_(has_lines), reporter_(reporter) {}

  std::vector<Token> Run() {
    if (has_lines_) StartLine();
    while (!rest_.empty() && !reporter_.full()) {
      if (tokens_.size() > kMaxTokens) {
        reporter_.Error(Here(), Text("the model has more than ", kMaxTokens, " words and symbols"),
                        "pass long lists of data as parameters");
        return {Token{}};
      }
      Scan();
    }
    AbandonBrackets();
    if (has_lines_) EndLine();
    for (; indents_.size() > 1; indents_.pop_back()) Mark(TokenKind::kDedent);
    Mark(TokenKind::kEnd);
    return std::move(tokens_);
  }

 private:
  // Python measures indentation twice, to catch a meaning that depends on the width of a tab.
  struct Indent {
    int width = 0;  // With tab stops every 8 columns.
    int characters = 0;
  };

  char At(size_t offset) const { return offset < rest_.size() ? rest_[offset] : '\0'; }
  SourceSpan Here() const { return {place_.line, place_.column, 1, place_.file}; }
  void Mark(TokenKind kind) { tokens_.push_back({kind, Here()}); }

  void Skip(size_t bytes) {
    AdvanceOver(rest_.substr(0, bytes), place_);
    rest_.remove_prefix(std::min(bytes, rest_.size()));
  }

  Token& Take(TokenKind kind, size_t bytes) {
    Token token{kind, Here(), rest_.substr(0, bytes)};
    Skip(bytes);
    if (place_.line == token.span.line) token.span.length = place_.column - token.span.column;
    return tokens_.emplace_back(token);
  }

  void Refuse(size_t bytes, std::string_view message, std::string_view hint = "") {
    reporter_.Error(Take(TokenKind::kError, bytes).span, message, hint);
  }

  void Scan() {
    const char c = At(0);
    if (c == ' ' || c == '\t' || c == '\f') return Skip(1);
    if (c == '#') return Skip(rest_.find('\n'));
    if (c == '\n') return ScanNewline();
    if (c == '\\') {
      if (At(1) == '\n') return Skip(2);
      return Refuse(1, "nothing may follow the `\\` that continues a line",
                    "remove what follows it, spaces too");
    }
    if (c == '"' || c == '\'') return ScanString(0);
    if (absl::ascii_isdigit(c) || (c == '.' && absl::ascii_isdigit(At(1)))) return ScanNumber();
    if (StartsName(FirstCodePoint(rest_).value)) return ScanName();
    ScanSymbol();
  }

  void ScanNewline() {
    if (!has_lines_ || (!brackets_.empty() && !NextLineIsStatement())) return Skip(1);
    AbandonBrackets();
    EndLine();
    Skip(1);
    StartLine();
  }

  bool NextLineIsStatement() const {
    const size_t start = std::min(rest_.find_first_not_of(" \t", 1), rest_.size());
    const std::string_view word = rest_.substr(start, NameLength(start));
    return std::count(kKeywords, kKeywords + kStatementKeywords, word) > 0;
  }

  void AbandonBrackets() {
    if (brackets_.empty()) return;
    const Token& opener = tokens_[brackets_.back()];
    reporter_.Error(opener.span, Text("this ", Quote(opener.text), " is never closed"),
                    Text("add ", Quote(kClosers.substr(kOpeners.find(opener.text), 1))));
    tokens_[brackets_.front()].kind = TokenKind::kError;
    brackets_.clear();
  }

  void EndLine() {
    if (!tokens_.empty() && tokens_.back().kind != TokenKind::kNewline) Mark(TokenKind::kNewline);
  }

  void StartLine() {
    Indent indent;
    for (; At(0) == ' ' || At(0) == '\t' || At(0) == '\f'; Skip(1)) {
      const int width = At(0) == '\t' ? indent.width / 8 * 8 + 8 : indent.width + 1;
      indent = At(0) == '\f' ? Indent{} : Indent{width, indent.characters + 1};
    }
    if (rest_.empty() || At(0) == '\n' || At(0) == '#') return;
    bool consistent = indent.characters > indents_.back().characters;
    if (indent.width > indents_.back().width) {
      indents_.push_back(indent);
      Mark(TokenKind::kIndent);
    } else {
      for (; indents_.size() > 1 && indent.width <= indents_.end()[-2].width; indents_.pop_back()) {
        Mark(TokenKind::kDedent);
      }
      consistent = indent.characters == indents_.back().characters;
    }
    if (indent.width != indents_.back().width) {
      reporter_.Error(Here(), "this line's indentation matches no block around it",
                      "line it up with the block that it belongs to");
      indents_.back() = indent;
    } else if (!consistent) {
      reporter_.Error(Here(), "the indentation mixes tabs and spaces", "indent with spaces only");
      indents_.back() = indent;
    }
  }

  size_t NameLength(size_t start) const {
    size_t end = start;
    while (true) {
      const CodePoint next = FirstCodePoint(rest_.substr(end));
      if (!ContinuesName(next.value)) return end - start;
      end += next.bytes;
    }
  }

  void ScanName() {
    const size_t length = NameLength(0);
    const std::string_view name = rest_.substr(0, length);
    if ((At(length) == '"' || At(length) == '\'') && IsStringPrefix(name))
      return ScanString(length);
    if (length > kMaxNameBytes) {
      return Refuse(length, Text("this name is longer than ", kMaxNameBytes, " bytes"));
    }
    Take(std::ranges::count(kKeywords, name) > 0 ? TokenKind::kSymbol : TokenKind::kName, length);
  }

  void ScanNumber() {
    const bool is_hex = At(0) == '0' && absl::ascii_tolower(At(1)) == 'x';
    const auto continues = [&](size_t i) {
      const bool after_e = !is_hex && absl::ascii_tolower(At(i - 1)) == 'e';
      return absl::ascii_isalnum(At(i)) || At(i) == '_' || At(i) == '.' ||
             (after_e && (At(i) == '+' || At(i) == '-'));
    };
    size_t length = 1;
    while (continues(length)) ++length;
    if (const std::optional<double> value = ParseNumber(rest_.substr(0, length))) {
      Take(TokenKind::kNumber, length).number = *value;
    } else {
      Refuse(length, "this is not a number",
             "write it like 5, 0.25 or 1e6, with no unit or leading zero; multiply with `*`");
    }
  }

  void ScanString(size_t prefix) {
    Extent extent;
    if (open_strings_ < kMaxErrors) extent = LiteralExtent(rest_, prefix);
    if (!extent.is_closed) {
      // If a field of an f-string is what is open, the parser can say so more exactly.
      ++open_strings_;
      extent = PlainLiteralExtent(rest_, prefix);
    }
    if (extent.is_closed) {
      Take(TokenKind::kString, extent.length);
      return;
    }
    Refuse(extent.length, "this string is never closed",
           Text("end it with ", OpeningQuote(rest_.substr(prefix))));
    brackets_.clear();  // The string has probably swallowed the closing brackets.
  }

  void ScanSymbol() {
    const auto* symbol = std::ranges::find_if(kSymbols, [&](std::string_view text) {
      return text[0] == At(0) && rest_.starts_with(text);
    });
    if (symbol == std::end(kSymbols)) return RefuseCharacter();
    if (kOpeners.find(At(0)) != kOpeners.npos) brackets_.push_back(tokens_.size());
    if (const size_t kind = kClosers.find(At(0)); kind != kClosers.npos) {
      if (brackets_.empty()) return Refuse(1, Text("this ", Quote(*symbol), " closes nothing"));
      Token& opener = tokens_[brackets_.back()];
      brackets_.pop_back();
      if (opener.text[0] != kOpeners[kind]) {
        opener.kind = TokenKind::kError;
        return Refuse(1, Text("this ", Quote(*symbol), " does not match the ", Quote(opener.text),
                              " on line ", opener.span.line));
      }
    }
    Take(TokenKind::kSymbol, symbol->size());
  }

  void RefuseCharacter() {
    const CodePoint next = FirstCodePoint(rest_);
    const std::string_view character = rest_.substr(0, next.bytes);
    if (!IsVisible(next.value)) {
      return Refuse(next.bytes,
                    absl::StrFormat("there is an invisible character here, U+%04X", next.value),
                    "delete it, or type a plain space in its place");
    }
    Refuse(next.bytes, Text("the character ", Quote(character), " has no meaning here"),
           HintForCharacter(character));
  }

  std::string_view rest_;
  SourceSpan place_;
  const bool has_lines_;
  Reporter& reporter_;
  std::vector<Token> tokens_;
  std::vector<Indent> indents_ = {Indent{}};
  std::vector<size_t> brackets_;  // The open ones, as indices into tokens_.
  int open_strings_ = 0;          // Each may cost a search of all the text that follows.
};

}  // namespace

std::span<const std::string_view> Keywords() { return kKeywords; }

std::vector<Token> Tokenize(std::string_view text, Reporter& reporter, int file) {
  return Lexer(text, {1, 1, 1, file}, /*has_lines=*/true, reporter).Run();
}

std::vector<Token> TokenizeExpression(std::string_view text, SourceSpan start, Reporter& reporter) {
  return Lexer(text, start, /*has_lines=*/false, reporter).Run();
}

}  // namespace manyrun::language
