// Users' text, made fit for a terminal or a shell.

#ifndef MANYRUN_CLIENT_TEXT_DISPLAY_TEXT_H_
#define MANYRUN_CLIENT_TEXT_DISPLAY_TEXT_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace manyrun::client {

// Spells out control characters, changes of writing direction and broken UTF-8, as in "\x1b".
std::string Printable(std::string_view text);

// The functions from here to Wrap take text that has been through Printable.

// How many columns of a terminal `text` takes.
int Width(std::string_view text);
// The longest start, or end, of `text` that fits in `width` columns.
std::string_view Head(std::string_view text, int width);
std::string_view Tail(std::string_view text, int width);
// Shortens `text` to `width` columns by leaving out its middle: names often differ at their ends.
std::string Abridge(std::string_view text, int width);
// Breaks `text` at spaces into lines of at most `width` columns, or of one word.
std::vector<std::string> Wrap(std::string_view text, int width);
std::string Spaces(int count);

// The byte offset of the code point with this index, or the text's size if it has too few.
size_t OffsetOfCodePoint(std::string_view text, int index);

// Quotes `text` as one printable word that a shell reads back unchanged.
std::string ShellQuote(std::string_view text);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_TEXT_DISPLAY_TEXT_H_
