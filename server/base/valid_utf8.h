// Makes text safe to put in a Protobuf string or a log line.

#ifndef MANYRUN_SERVER_BASE_VALID_UTF8_H_
#define MANYRUN_SERVER_BASE_VALID_UTF8_H_

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace manyrun::server {

// Replaces each byte that is not part of a UTF-8 character with U+FFFD. Plugins may produce any
// bytes, and a client would fail to parse a whole reply for one bad string.
std::string ValidUtf8(std::string_view text);

// Like ValidUtf8, but removes the middle of a text that is longer than `max_bytes`. An error
// message that quotes a huge name then keeps both its location, at the start, and its cause, at the
// end.
std::string Abridge(std::string_view text, size_t max_bytes);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_BASE_VALID_UTF8_H_
