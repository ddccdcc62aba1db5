// Validation of UTF-8, which protobuf requires of every string field.

#ifndef MANYRUN_COMMON_TEXT_UTF8_H_
#define MANYRUN_COMMON_TEXT_UTF8_H_

#include <cstddef>
#include <string_view>

namespace manyrun {

// How many bytes at the start of `text` are valid UTF-8.
size_t ValidUtf8Bytes(std::string_view text);

}  // namespace manyrun

#endif  // MANYRUN_COMMON_TEXT_UTF8_H_
