#ifndef MANYRUN_CLIENT_WEB_DIGEST_H_
#define MANYRUN_CLIENT_WEB_DIGEST_H_

#include <openssl/sha.h>

#include <string>
#include <string_view>

#include "absl/strings/escaping.h"

namespace manyrun::client {

// The first 128 bits of SHA-256, in hexadecimal.
inline std::string HexDigest(std::string_view bytes) {
  unsigned char digest[SHA256_DIGEST_LENGTH];
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest);
  return absl::BytesToHexString({reinterpret_cast<const char*>(digest), sizeof digest / 2});
}

// An ETag header's value.
inline std::string EntityTag(std::string_view bytes) { return '"' + HexDigest(bytes) + '"'; }

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_WEB_DIGEST_H_
