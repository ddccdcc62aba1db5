#include "client/text/display_text.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdint>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"

namespace manyrun::client {
namespace {

struct Character {
  int32_t code = -1;  // Negative for a byte that is not UTF-8.
  size_t size = 1;
};

Character FirstCharacter(std::string_view text) {
  int32_t code = -1;
  const utf8proc_ssize_t size =
      utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), text.size(), &code);
  return size > 0 ? Character{code, static_cast<size_t>(size)} : Character{};
}

int ColumnsOf(Character character) {
  return character.code < 0 ? 1 : utf8proc_charwidth(character.code);
}

bool IsPrintable(int32_t code) {
  if (code < 0) return false;
  const bool separates_or_reorders =
      (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return !separates_or_reorders && utf8proc_category(code) != UTF8PROC_CATEGORY_CC;
}

}  // namespace

std::string Printable(std::string_view text) {
  std::string printable;
  while (!text.empty()) {
    const auto [code, size] = FirstCharacter(text);
    if (IsPrintable(code)) {
      printable += text.substr(0, size);
    } else if (code == '\n' || code == '\t') {
      printable += code == '\n' ? "\\n" : "\\t";
    } else {
      for (const uint8_t byte : text.substr(0, size)) printable += fmt::format("\\x{:02x}", byte);
    }
    text.remove_prefix(size);
  }
  return printable;
}

int Width(std::string_view text) {
  int width = 0;
  while (!text.empty()) {
    const Character character = FirstCharacter(text);
    width += ColumnsOf(character);
    text.remove_prefix(character.size);
  }
  return width;
}

std::string_view Head(std::string_view text, int width) {
  size_t end = 0;
  while (end < text.size()) {
    const Character character = FirstCharacter(text.substr(end));
    width -= ColumnsOf(character);
    if (width < 0) break;
    end += character.size;
  }
  return text.substr(0, end);
}

std::string_view Tail(std::string_view text, int width) {
  for (int excess = Width(text) - width; excess > 0 && !text.empty();) {
    const Character character = FirstCharacter(text);
    excess -= ColumnsOf(character);
    text.remove_prefix(character.size);
  }
  return text;
}

std::string Abridge(std::string_view text, int width) {
  if (Width(text) <= width) return std::string(text);
  return fmt::format("{}…{}", Head(text, (width - 1) / 2), Tail(text, width / 2));
}

std::vector<std::string> Wrap(std::string_view text, int width) {
  std::vector<std::string> lines;
  while (Head(text, width).size() < text.size()) {
    size_t space = text.rfind(' ', Head(text, width).size());
    if (space == std::string_view::npos) space = text.find(' ');
    if (space == std::string_view::npos) break;
    lines.emplace_back(text.substr(0, space));
    text.remove_prefix(space + 1);
  }
  lines.emplace_back(text);
  return lines;
}

std::string Spaces(int count) {
  std::string spaces(std::max(count, 0), ' ');
  return spaces;
}

size_t OffsetOfCodePoint(std::string_view text, int index) {
  size_t offset = 0;
  for (; index > 0 && offset < text.size(); --index) {
    offset += FirstCharacter(text.substr(offset)).size;
  }
  return offset;
}

std::string ShellQuote(std::string_view text) {
  const auto is_plain = [](char c) {
    return absl::ascii_isalnum(c) || std::string_view("_-+=.,/:@%").find(c) != std::string::npos;
  };
  std::string word(text);
  if (!text.empty() && text.front() != '=' && std::ranges::all_of(text, is_plain)) return word;
  if (Printable(text) == text) return "'" + absl::StrReplaceAll(word, {{"'", "'\\''"}}) + "'";
  return "$'" + Printable(absl::StrReplaceAll(word, {{"\\", "\\\\"}, {"'", "\\'"}})) + "'";
}

}  // namespace manyrun::client
