// Where a string literal ends. As in Python 3.12, the fields of an f-string may hold strings with
// the same quotes.

#ifndef MANYRUN_ENGINE_LANGUAGE_SYNTAX_STRING_EXTENT_H_
#define MANYRUN_ENGINE_LANGUAGE_SYNTAX_STRING_EXTENT_H_

#include <cstddef>
#include <string_view>

namespace manyrun::language {

bool IsStringPrefix(std::string_view name);

// The one or three quotes that `text` starts with.
std::string_view OpeningQuote(std::string_view text);

struct Extent {
  size_t length = 0;
  bool is_closed = false;
};

// Of the literal that `text` starts with, whose quote follows `prefix` letters.
Extent LiteralExtent(std::string_view text, size_t prefix);

// The same, with no regard for fields.
Extent PlainLiteralExtent(std::string_view text, size_t prefix);

// The length of the expression that an f-string's field starts with; all of it if nothing ends
// that.
size_t FieldExpressionLength(std::string_view field);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_SYNTAX_STRING_EXTENT_H_
