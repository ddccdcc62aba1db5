#include "common/text/utf8.h"

#include <utf8proc.h>

#include <cstdint>

namespace manyrun {

size_t ValidUtf8Bytes(std::string_view text) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  size_t valid = 0;
  while (valid < text.size()) {
    if (bytes[valid] < 0x80) {
      ++valid;
      continue;
    }
    int32_t code = 0;
    const utf8proc_ssize_t size = utf8proc_iterate(bytes + valid, text.size() - valid, &code);
    if (size <= 0) break;
    valid += size;
  }
  return valid;
}

}  // namespace manyrun
