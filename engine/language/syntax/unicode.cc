#include "engine/language/syntax/unicode.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "engine/bytecode/compile_limits.h"

namespace manyrun::language {
namespace {

constexpr std::string_view kSaveAsUtf8 = "save the file with the encoding UTF-8";

const utf8proc_uint8_t* Bytes(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

bool LooksLikeUtf16(std::string_view source) {
  return source.starts_with("\xFF\xFE") || source.starts_with("\xFE\xFF") ||
         (source.size() >= 2 && (source[0] == '\0') != (source[1] == '\0'));
}

}  // namespace

std::optional<std::string> DecodeSource(std::string_view source, Reporter& reporter, int file) {
  SourceSpan place{1, 1, 1, file};
  if (source.size() > kMaxSourceBytes) {
    reporter.Error(place, Text("the model is larger than ", kMaxSourceBytes >> 20, " MiB"),
                   "pass long lists of data as parameters");
    return std::nullopt;
  }
  if (LooksLikeUtf16(source)) {
    reporter.Error(place, "the model is saved as UTF-16", kSaveAsUtf8);
    return std::nullopt;
  }
  if (source.starts_with("\xEF\xBB\xBF")) source.remove_prefix(3);
  std::string text;
  text.reserve(source.size());
  while (!source.empty()) {
    if (source.starts_with("\r\n")) source.remove_prefix(1);
    const CodePoint next = FirstCodePoint(source);
    if (next.value <= 0) {
      AdvanceOver(text, place);
      reporter.Error(place, next.value == 0 ? "a zero byte is not text" : "this is not UTF-8 text",
                     kSaveAsUtf8);
      return std::nullopt;
    }
    text += next.value == '\r' ? "\n" : source.substr(0, next.bytes);
    source.remove_prefix(next.bytes);
  }
  return text;
}

CodePoint FirstCodePoint(std::string_view text) {
  if (text.empty()) return {};
  utf8proc_int32_t value = -1;
  const auto bytes = utf8proc_iterate(Bytes(text), std::ssize(text), &value);
  return bytes < 0 ? CodePoint{-1, 1} : CodePoint{value, static_cast<int>(bytes)};
}

void AppendCodePoint(int code_point, std::string& text) {
  utf8proc_uint8_t bytes[4];
  text.append(bytes, bytes + utf8proc_encode_char(code_point, bytes));
}

bool StartsName(int code_point) {
  const utf8proc_category_t category = utf8proc_category(code_point);
  return code_point == '_' || category == UTF8PROC_CATEGORY_NL ||
         (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO);
}

bool ContinuesName(int code_point) {
  constexpr int kMiddleDot = 0xB7;
  const utf8proc_category_t category = utf8proc_category(code_point);
  return StartsName(code_point) || code_point == kMiddleDot || category == UTF8PROC_CATEGORY_MN ||
         category == UTF8PROC_CATEGORY_MC || category == UTF8PROC_CATEGORY_ND ||
         category == UTF8PROC_CATEGORY_PC;
}

bool IsVisible(int code_point) {
  const utf8proc_category_t category = utf8proc_category(code_point);
  return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_SO;
}

std::string NormalizeName(std::string_view name) {
  std::string copy(name);
  if (std::ranges::all_of(name, [](unsigned char c) { return c < 0x80; })) return copy;
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> normal(utf8proc_NFKC(Bytes(copy)),
                                                                       &std::free);
  return normal ? reinterpret_cast<const char*>(normal.get()) : copy;
}

void AdvanceOver(std::string_view text, SourceSpan& place) {
  for (const char c : text) {
    if (c == '\n') {
      ++place.line;
      place.column = 1;
    } else if ((c & 0xC0) != 0x80) {
      ++place.column;
    }
  }
}

}  // namespace manyrun::language
