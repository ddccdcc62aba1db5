#include "server/base/valid_utf8.h"

#include <utf8proc.h>

#include <algorithm>

namespace manyrun::server {
namespace {

bool IsContinuation(char byte) { return (byte & 0xC0) == 0x80; }

}  // namespace

std::string ValidUtf8(std::string_view text) {
  if (std::ranges::none_of(text, [](char byte) { return (byte & 0x80) != 0; })) {
    return std::string(text);
  }
  std::string valid;
  while (!text.empty()) {
    utf8proc_int32_t code_point = 0;
    const utf8proc_ssize_t length = utf8proc_iterate(
        reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code_point);
    valid += length > 0 ? text.substr(0, length) : "\uFFFD";
    text.remove_prefix(length > 0 ? length : 1);
  }
  return valid;
}

std::string Abridge(std::string_view text, size_t max_bytes) {
  std::string valid = ValidUtf8(text);
  if (valid.size() <= max_bytes) return valid;
  constexpr std::string_view kEllipsis = "...";
  const size_t kept = (max_bytes - kEllipsis.size()) / 2;
  size_t head_end = kept;
  size_t tail_start = valid.size() - kept;
  while (IsContinuation(valid[head_end])) --head_end;
  while (IsContinuation(valid[tail_start])) ++tail_start;
  return valid.replace(head_end, tail_start - head_end, kEllipsis);
}

}  // namespace manyrun::server
