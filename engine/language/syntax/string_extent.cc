#include "engine/language/syntax/string_extent.h"

#include <algorithm>
#include <string>

#include "absl/strings/ascii.h"

namespace manyrun::language {
namespace {

// Each level of f-strings is scanned again for every level around it.
constexpr int kMaxStringNesting = 10;

bool IsOneOf(char c, std::string_view choices) { return choices.find(c) != choices.npos; }

// The number of letters before the quote at `position` that are its prefix.
size_t PrefixBefore(std::string_view text, size_t position) {
  size_t start = position;
  while (start > 0 && absl::ascii_isalnum(text[start - 1])) --start;
  return IsStringPrefix(text.substr(start, position - start)) ? position - start : 0;
}

Extent ScanLiteral(std::string_view text, size_t prefix, bool has_fields, int nesting);

bool HasFields(std::string_view text, size_t prefix) {
  return text.substr(0, prefix).find_first_of("fF") != text.npos;
}

size_t ScanExpression(std::string_view field, bool spans_lines, int nesting) {
  int brackets = 0;
  for (size_t i = 0; i < field.size(); ++i) {
    const char c = field[i];
    if (c == '\n' && !spans_lines) return i;
    if (IsOneOf(c, "\"'")) {
      if (nesting == kMaxStringNesting) break;
      const size_t prefix = PrefixBefore(field, i);
      const std::string_view literal = field.substr(i - prefix);
      const Extent inner = ScanLiteral(literal, prefix, HasFields(literal, prefix), nesting + 1);
      if (!inner.is_closed) break;
      i += inner.length - prefix - 1;
    } else if (IsOneOf(c, "([{")) {
      ++brackets;
    } else if (brackets > 0) {
      brackets -= IsOneOf(c, ")]}");
    } else if (IsOneOf(c, "=!<>") && field.substr(i + 1).starts_with('=')) {
      ++i;
    } else if (IsOneOf(c, "}:=!")) {
      return i;
    }
  }
  return field.size();
}

Extent ScanLiteral(std::string_view text, size_t prefix, bool has_fields, int nesting) {
  const std::string_view quote = OpeningQuote(text.substr(prefix));
  const bool spans_lines = quote.size() == 3;
  int open_fields = 0;
  size_t end = prefix + quote.size();
  while (end < text.size() && (spans_lines || text[end] != '\n')) {
    const std::string_view rest = text.substr(end);
    if (rest.starts_with(quote)) return {end + quote.size(), true};
    ++end;
    if (rest[0] == '\\') {
      end += !rest.starts_with("\\{") && !rest.starts_with("\\}");
    } else if (open_fields == 0 && rest.starts_with("{{")) {
      ++end;
    } else if (has_fields && rest[0] == '{') {
      ++open_fields;
      end += ScanExpression(rest.substr(1), spans_lines, nesting);
    } else if (open_fields > 0 && rest[0] == '}') {
      --open_fields;
    }
  }
  return {std::min(end, text.size()), false};
}

}  // namespace

bool IsStringPrefix(std::string_view name) {
  constexpr std::string_view kPrefixes[] = {"r", "u", "f", "b", "rf", "fr", "rb", "br"};
  return name.size() <= 2 &&
         std::ranges::count(kPrefixes, absl::AsciiStrToLower(std::string(name))) > 0;
}

std::string_view OpeningQuote(std::string_view text) {
  return text.substr(0, text.size() >= 3 && text[1] == text[0] && text[2] == text[0] ? 3 : 1);
}

Extent LiteralExtent(std::string_view text, size_t prefix) {
  return ScanLiteral(text, prefix, HasFields(text, prefix), 0);
}

Extent PlainLiteralExtent(std::string_view text, size_t prefix) {
  return ScanLiteral(text, prefix, /*has_fields=*/false, 0);
}

size_t FieldExpressionLength(std::string_view field) {
  return ScanExpression(field, /*spans_lines=*/true, 0);
}

}  // namespace manyrun::language
