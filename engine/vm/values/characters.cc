#include "engine/vm/values/characters.h"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>

namespace manyrun::vm {
namespace {

bool StartsCharacter(char byte) { return (byte & 0xc0) != 0x80; }

const utf8proc_property_t& PropertiesOf(char32_t code_point) {
  return *utf8proc_get_property(static_cast<int32_t>(code_point));
}

bool IsInCategories(char32_t code_point, utf8proc_category_t first, utf8proc_category_t last) {
  const int category = PropertiesOf(code_point).category;
  return category >= first && category <= last;
}

bool IsPrintable(char32_t code_point) {
  return code_point == ' ' ||
         IsInCategories(code_point, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_SO);
}

// Whether the first character that `take` gives is a cased letter, leaving out accents and the
// like. This decides whether a sigma ends a word.
bool NextIsCased(std::string_view text, std::string_view (*take)(std::string_view&)) {
  while (!text.empty()) {
    const char32_t next = CodePointOf(take(text));
    switch (PropertiesOf(next).category) {
      case UTF8PROC_CATEGORY_MN:
      case UTF8PROC_CATEGORY_ME:
      case UTF8PROC_CATEGORY_CF:
      case UTF8PROC_CATEGORY_LM:
      case UTF8PROC_CATEGORY_SK:
        continue;
      default:
        if (std::u32string_view(U"'.:\u00b7\u2018\u2019").find(next) != std::u32string_view::npos)
          continue;
        return IsInCategories(next, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_LT);
    }
  }
  return false;
}

}  // namespace

size_t CountCharacters(std::string_view text) {
  // Most text is ASCII, and this test is far quicker than counting.
  uint8_t all_bits = 0;
  for (const char byte : text) all_bits |= static_cast<uint8_t>(byte);
  return all_bits < 0x80 ? text.size() : std::ranges::count_if(text, StartsCharacter);
}

size_t OffsetOfCharacter(std::string_view text, size_t count) {
  std::string_view rest = text;
  for (; count > 0 && !rest.empty(); --count) TakeFirstCharacter(rest);
  return text.size() - rest.size();
}

std::string_view TakeFirstCharacter(std::string_view& text) {
  size_t size = 1;
  while (size < text.size() && !StartsCharacter(text[size])) ++size;
  return std::exchange(text, text.substr(size)).substr(0, size);
}

std::string_view TakeLastCharacter(std::string_view& text) {
  size_t start = text.size() - 1;
  while (start > 0 && !StartsCharacter(text[start])) --start;
  return std::exchange(text, text.substr(0, start)).substr(start);
}

char32_t CodePointOf(std::string_view character) {
  int32_t code_point = 0;
  utf8proc_iterate(reinterpret_cast<const uint8_t*>(character.data()), std::ssize(character),
                   &code_point);
  return code_point >= 0 ? code_point : U'\ufffd';
}

void AppendCodePoint(std::string& text, char32_t code_point) {
  std::array<uint8_t, 4> bytes = {};
  const auto size = utf8proc_encode_char(static_cast<int32_t>(code_point), bytes.data());
  text.append(bytes.begin(), bytes.begin() + size);
}

bool IsSpace(char32_t code_point) {
  const utf8proc_property_t& properties = PropertiesOf(code_point);
  return properties.category == UTF8PROC_CATEGORY_ZS ||
         properties.bidi_class == UTF8PROC_BIDI_CLASS_WS ||
         properties.bidi_class == UTF8PROC_BIDI_CLASS_B ||
         properties.bidi_class == UTF8PROC_BIDI_CLASS_S;
}

bool IsAlpha(char32_t code_point) {
  return IsInCategories(code_point, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_LO);
}

// utf8proc lacks the numeric type. The second test finds superscripts and subscripts, and so leaves
// out only such digits as those in circles.
bool IsDigit(char32_t code_point) {
  const utf8proc_property_t& properties = PropertiesOf(code_point);
  return properties.category == UTF8PROC_CATEGORY_ND ||
         (properties.bidi_class == UTF8PROC_BIDI_CLASS_EN &&
          (properties.decomp_type == UTF8PROC_DECOMP_TYPE_SUPER ||
           properties.decomp_type == UTF8PROC_DECOMP_TYPE_SUB));
}

std::string LowerCase(std::string_view text) {
  std::string lower;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view before = text.substr(0, text.size() - rest.size());
    const char32_t code_point = CodePointOf(TakeFirstCharacter(rest));
    if (code_point == U'İ') {
      lower += "i\u0307";
    } else if (code_point == U'Σ' && NextIsCased(before, TakeLastCharacter) &&
               !NextIsCased(rest, TakeFirstCharacter)) {
      lower += "ς";
    } else {
      AppendCodePoint(lower, utf8proc_tolower(static_cast<int32_t>(code_point)));
    }
  }
  return lower;
}

std::string UpperCase(std::string_view text) {
  std::string upper;
  while (!text.empty()) {
    const auto code_point = static_cast<int32_t>(CodePointOf(TakeFirstCharacter(text)));
    // A letter whose capital is several, as "ß" gives "SS", also folds to several.
    std::array<int32_t, 4> letters = {};
    auto count = utf8proc_decompose_char(code_point, letters.data(), letters.size(),
                                         UTF8PROC_CASEFOLD, nullptr);
    if (count <= 1 || utf8proc_category(code_point) == UTF8PROC_CATEGORY_LU) {
      letters[0] = code_point;
      count = 1;
    }
    for (const int32_t letter : std::span(letters).first(count)) {
      AppendCodePoint(upper, utf8proc_toupper(letter));
    }
  }
  return upper;
}

std::string Quoted(std::string_view text) {
  const auto has = [text](char quote) { return text.find(quote) != std::string_view::npos; };
  const char quote = has('\'') && !has('"') ? '"' : '\'';
  std::string quoted(1, quote);
  while (!text.empty()) {
    const std::string_view character = TakeFirstCharacter(text);
    const uint32_t code_point = CodePointOf(character);
    if (const size_t control = std::string_view("\t\n\r").find(character[0]);
        control != std::string_view::npos) {
      quoted += {'\\', "tnr"[control]};
    } else if (IsPrintable(code_point)) {
      if (character[0] == quote || character[0] == '\\') quoted += '\\';
      quoted += character;
    } else if (code_point <= 0xff) {
      quoted += fmt::format("\\x{:02x}", code_point);
    } else {
      quoted += code_point <= 0xffff ? fmt::format("\\u{:04x}", code_point)
                                     : fmt::format("\\U{:08x}", code_point);
    }
  }
  return quoted + quote;
}

}  // namespace manyrun::vm
