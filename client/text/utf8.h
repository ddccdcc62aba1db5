// Validation of UTF-8, which protobuf requires of every string field.

#ifndef MANYRUN_CLIENT_TEXT_UTF8_H_
#define MANYRUN_CLIENT_TEXT_UTF8_H_

#include <cstddef>
#include <string_view>

namespace manyrun::client {

// How many bytes at the start of `text` are valid UTF-8.
size_t ValidUtf8Bytes(std::string_view text);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_TEXT_UTF8_H_
