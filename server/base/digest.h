// Cryptographic hashes and random identifiers.

#ifndef MANYRUN_SERVER_BASE_DIGEST_H_
#define MANYRUN_SERVER_BASE_DIGEST_H_

#include <cstddef>
#include <string>
#include <string_view>

namespace manyrun::server {

// SHA-256, in hexadecimal.
std::string Digest(std::string_view bytes);

// `bytes` cryptographically random bytes, in hexadecimal.
std::string RandomHex(size_t bytes);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_BASE_DIGEST_H_
