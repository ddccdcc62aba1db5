#include "client/format/json_text.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <utility>

namespace manyrun::client {
namespace {

// Whether a byte never needs an escape. 0xC2 starts the C1 controls.
constexpr std::array<bool, 256> kIsPlainJson = [] {
  std::array<bool, 256> is_plain{};
  for (int byte = 0x20; byte < 256; ++byte) {
    is_plain[byte] = byte != '"' && byte != '\\' && byte != 0x7F && byte != 0xC2;
  }
  return is_plain;
}();

}  // namespace

std::string JsonText::Take() {
  buffer_.resize(size_);
  Clear();
  return std::exchange(buffer_, {});
}

void JsonText::Grow(size_t bytes) { buffer_.resize(2 * (size_ + bytes)); }

void JsonText::AddString(std::string_view text) {
  Add("\"");
  size_t added = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    auto byte = static_cast<uint8_t>(text[i]);
    if (kIsPlainJson[byte]) continue;
    const bool is_c1 = byte == 0xC2;
    if (is_c1 && (i + 1 == text.size() || static_cast<uint8_t>(text[i + 1]) >= 0xA0)) continue;
    Add(text.substr(added, i - added));
    if (is_c1) byte = text[++i];
    Add(byte == '"'    ? "\\\""
        : byte == '\\' ? "\\\\"
        : byte == '\n' ? "\\n"
                       : fmt::format("\\u{:04x}", byte));
    added = i + 1;
  }
  Add(text.substr(added));
  Add("\"");
}

void JsonText::AddNumber(double number) {
  if (!std::isfinite(number)) {
    return AddString(std::isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity");
  }
  char* const out = Room(kMaxExactBytes);
  const auto bits = std::bit_cast<uint64_t>(number);
  Digits& digits = recent_[bits * 0x9E3779B97F4A7C15 >> (64 - kRecentBits)];
  if (digits.bits == bits && digits.size > 0) {
    std::memmove(out, &buffer_[digits.start], kMaxExactBytes);
  } else {
    digits = {bits, size_, static_cast<size_t>(WriteExact(number, out) - out)};
  }
  size_ += digits.size;
}

}  // namespace manyrun::client
